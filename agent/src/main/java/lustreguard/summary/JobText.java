package lustreguard.summary;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import lustreguard.record.Closure;
import lustreguard.record.OpenFile;
import lustreguard.text.Text;

/** Answers "why did my job restart?". */
record JobText(Summary summary, JobStory story, List<Departure> unknown, Paragraphs out) {
  private static final int MOST_JOBS = 20;

  void print() {
    String job = "Job " + summary.question().job().orElseThrow();
    List<Departure> hits =
        Stream.concat(summary.departures().stream(), summary.rehearsals().stream())
            .filter(hit -> !hit.rehearsal().equals(Departure.DRY_RUN))
            .sorted(comparing(Departure::at))
            .toList();
    if (hits.isEmpty()) {
      printNothing(job);
    } else {
      out.line(job + " lost " + Words.count(hits.size(), "node") + verdict(hits));
      hits.forEach(this::print);
    }
    if (summary.earlier() > 0) {
      out.blank();
      out.prose("", "--since leaves out " + Words.count(summary.earlier(), "earlier one") + ".");
    }
    TextReport.printDamaged(summary.damaged(), out);
  }

  private String verdict(List<Departure> hits) {
    List<HitJob> jobs = HitJob.among(hits).stream().filter(story::isAbout).toList();
    long requeued = jobs.stream().filter(hit -> hit.job().requeued()).count();
    String causes = Words.list(hits.stream().map(Departure::cause).distinct().limit(3).toList());
    return " to "
        + causes
        + (jobs.isEmpty()
            ? "."
            : jobs.size() > 1
                ? ", and "
                    + Words.number(requeued)
                    + " of its "
                    + Words.count(jobs.size(), "task")
                    + " there "
                    + Words.were(requeued)
                    + " requeued."
                : requeued == 1 ? ", and was requeued." : ", and was not requeued.");
  }

  private void printNothing(String job) {
    out.line(job + " is in no record.");
    out.prose("", summary.scope());
    if (!unknown.isEmpty()) {
      out.blank();
      out.prose(
          "",
          "It may have been on a node that went without naming its jobs. Compare these with the scheduler's history (in Slurm: sacct --duplicates -o start,end,state,nodelist -j ID).");
      out.table(
          List.of("NODE", "TIME", "HOW"),
          unknown,
          MOST_JOBS,
          one ->
              List.of(
                  one.name(),
                  Words.timeAndZone(one.at(), summary.question().zone()),
                  one.cause().isEmpty() ? one.fate().toString() : one.cause() + ", " + one.fate()));
    }
  }

  private void print(Departure hit) {
    out.heading(Words.timeAndZone(hit.at(), summary.question().zone()) + "  " + hit.name());
    out.prose("  ", why(hit));
    List<Closure.Job> jobs = story.jobs(hit);
    jobs.stream().limit(MOST_JOBS).forEach(job -> out.prose("  ", fateOf(job, hit.scheduler())));
    if (jobs.size() > MOST_JOBS) {
      out.prose("  ", "--json has " + Words.count(jobs.size() - MOST_JOBS, "more task") + ".");
    }
    out.prose("  ", release(hit));
    if (!story.files(hit).isEmpty()) {
      out.prose(
          "  ",
          hit.hadTrouble()
              ? "Their data may not all have arrived, so check these for holes and a missing end:"
              : "Open for writing, so check that these are complete:");
      for (OpenFile file : story.files(hit)) {
        out.line("    " + file.path() + remark(file));
      }
    }
    story.note(hit).ifPresent(note -> note.warnings().forEach(text -> out.prose("  ", text)));
    story
        .unreadFiles(hit)
        .ifPresent(
            note ->
                out.prose(
                    "  ",
                    "The files that may be incomplete are listed in "
                        + note.file()
                        + ", but "
                        + note.reason()
                        + ". Ask an administrator."));
  }

  private static String remark(OpenFile file) {
    if (!file.job().isEmpty()) {
      return "";
    }
    return file.uid() < 0 ? "  (its writer is not known)" : "  (its user's, in no known job)";
  }

  private static String why(Departure hit) {
    if (hit.isRehearsal()) {
      return "An administrator rehearsed an eviction on this node (" + Words.cause(hit) + ").";
    }
    String what =
        switch (hit.cause().toLowerCase(Locale.ROOT)) {
          case "preempt" -> "Azure took this Spot VM back";
          case "terminate" -> "This VM was deleted";
          case "reboot", "redeploy" -> "Azure restarted this VM";
          default -> "This VM went down";
        };
    return what + " (" + Words.cause(hit) + ").";
  }

  private static String fateOf(Closure.Job job, Closure scheduler) {
    String about =
        Stream.of(job.name().isEmpty() ? "" : Text.quote(job.name()), job.user())
            .filter(part -> !part.isEmpty())
            .collect(joining(", "));
    return "Job "
        + HitJob.label(job)
        + (about.isEmpty() ? "" : " (" + about + ")")
        + (job.warning().isEmpty() ? "" : " was warned with " + job.warning() + ", and")
        + (job.requeued()
            ? " was requeued, so " + scheduler.name() + " starts it again."
            : " was not requeued, as far as "
                + scheduler.name()
                + " said."
                + (scheduler.note().isEmpty() ? "" : " The record notes: " + scheduler.note()));
  }

  private static String release(Departure hit) {
    if (hit.fate() == Fate.UNFINISHED) {
      return "The node never finished letting go of the file system, so the last writes may be lost.";
    }
    String killed =
        hit.killed() == 0
            ? ""
            : " "
                + Words.count(hit.killed(), "process")
                + " on the node had not ended when the grace period did, and "
                + Words.were(hit.killed())
                + " killed.";
    return (hit.hadTrouble()
            ? "The release ended "
                + hit.fate()
                + (Words.harm(hit).isEmpty() ? "" : ": " + Words.harm(hit))
                + "."
            : "The file system was released cleanly, in " + Words.duration(hit.durationMs()) + ".")
        + killed;
  }
}
