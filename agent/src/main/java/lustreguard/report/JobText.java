package lustreguard.report;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Stream;
import lustreguard.publish.NodeNote;
import lustreguard.record.OpenFile;
import lustreguard.record.SchedulerReport;
import lustreguard.text.Text;

/** Answers "what became of my job?": one story for each job, across its nodes. */
record JobText(Summary summary, OwnerFilter owner, List<NodeExit> unknown, Paragraphs out) {
  private static final int MOST_JOBS = 20;
  private static final int MOST_NODES = 10;

  void print() {
    out.line(Headline.of(summary));
    summary.doubt().ifPresent(doubt -> out.prose("", doubt));
    out.prose("", summary.scope());
    List<NodeExit> hits = summary.hits();
    List<HitJob> jobs = HitJob.among(hits);
    jobs.stream().limit(MOST_JOBS).forEach(this::print);
    if (jobs.size() > MOST_JOBS) {
      out.heading(
          "--json has "
              + Words.count(jobs.size() - MOST_JOBS, "more job")
              + ", and --files their files.");
    }
    printWithoutAJob(hits);
    if (hits.isEmpty()) {
      printUnknown();
    }
    List<String> remarks = new ArrayList<>(Remarks.onThePeriod(summary));
    summary.cost().ofJobs().ifPresent(remarks::add);
    if (owner.unsearched() > 0) {
      remarks.add(
          "You may not read the lists of files of "
              + Words.count(owner.unsearched(), "other node")
              + " that may have lost data. Ask an administrator.");
    }
    if (!remarks.isEmpty()) {
      out.blank();
      remarks.forEach(remark -> out.prose("", remark));
    }
    TextReport.printDamaged(summary.damaged(), out);
  }

  private void printUnknown() {
    if (!unknown.isEmpty()) {
      out.blank();
      out.prose(
          "",
          "It may have been on a node that went without naming all its jobs. Compare these with the scheduler's history (in Slurm: sacct --duplicates -o start,end,state,nodelist -j ID).");
      out.table(
          List.of("NODE", "TIME", "HOW"),
          unknown,
          MOST_JOBS,
          one ->
              List.of(
                  one.name(),
                  time(one),
                  one.cause().isEmpty() ? one.fate().toString() : one.cause() + ", " + one.fate()));
    }
  }

  private void print(HitJob hit) {
    SchedulerReport.Job job = hit.job();
    String about =
        Stream.of(job.name().isEmpty() ? "" : Text.quote(job.name()), job.user())
            .filter(part -> !part.isEmpty())
            .collect(joining(", "));
    out.heading(
        "Job "
            + job.label()
            + (about.isEmpty() ? "" : " (" + about + ")")
            + (hit.cluster().isEmpty() ? "" : ", in the cluster " + hit.cluster()));
    for (Interruption each : hit.interruptions()) {
      printNodes(each.exits());
      String note = each.isRequeued() ? "" : each.first().scheduler().note();
      out.prose(
          "    ",
          "The job " + each.inWords() + "." + (note.isEmpty() ? "" : " The record notes: " + note));
      printReleases(each.exits());
      printFiles(each.exits(), file -> file.job().isEmpty() || file.job().equals(job.id()));
    }
  }

  /** Processes that were in no job, and the files of jobs that had ended. */
  private void printWithoutAJob(List<NodeExit> hits) {
    List<NodeExit> others =
        hits.stream()
            .filter(
                one ->
                    one.scheduler().jobs().isEmpty()
                        || !files(one, file -> isOfNoneOf(file, one)).isEmpty())
            .toList();
    if (!others.isEmpty()) {
      out.heading("Outside the jobs that were running");
    }
    for (NodeExit one : others.subList(0, Math.min(MOST_JOBS, others.size()))) {
      printNodes(List.of(one));
      one.processes().savers().stream()
          .filter(it -> !it.wasCutShort() && one.scheduler().jobs().isEmpty())
          .forEach(it -> out.prose("    ", Signalled.describe(it) + " saved its work."));
      printReleases(List.of(one));
      printFiles(List.of(one), file -> one.scheduler().jobs().isEmpty() || isOfNoneOf(file, one));
    }
    if (others.size() > MOST_JOBS) {
      out.prose(
          "  ",
          "--json has "
              + Words.count(others.size() - MOST_JOBS, "more node")
              + ", and --files their files.");
    }
  }

  private static boolean isOfNoneOf(OpenFile file, NodeExit one) {
    return !file.job().isEmpty()
        && one.scheduler().jobs().stream().noneMatch(job -> job.id().equals(file.job()));
  }

  private void printNodes(List<NodeExit> together) {
    out.prose(
        "  ",
        time(together.get(0))
            + "  "
            + Words.some(together.stream().map(NodeExit::name).toList(), MOST_NODES));
    together.stream().map(JobText::why).distinct().limit(2).forEach(why -> out.prose("    ", why));
  }

  private void printReleases(List<NodeExit> together) {
    List<NodeExit> troubled = together.stream().filter(NodeExit::hadTrouble).toList();
    if (troubled.isEmpty()) {
      long slowest = together.stream().mapToLong(NodeExit::durationMs).max().orElseThrow();
      out.prose(
          "    ", "The file system was released cleanly, in " + Words.duration(slowest) + ".");
    }
    troubled.stream().limit(MOST_NODES).forEach(one -> out.prose("    ", release(one)));
    if (troubled.size() > MOST_NODES) {
      out.prose(
          "    ",
          "--json has "
              + Words.count(troubled.size() - MOST_NODES, "more node")
              + " with trouble.");
    }
  }

  private List<OpenFile> files(NodeExit one, Predicate<OpenFile> wanted) {
    return owner.note(one).stream().flatMap(note -> note.files().stream()).filter(wanted).toList();
  }

  private void printFiles(List<NodeExit> together, Predicate<OpenFile> wanted) {
    List<String> lines =
        together.stream()
            .flatMap(one -> files(one, wanted).stream())
            .map(file -> file.path() + remark(file))
            .distinct()
            .toList();
    if (!lines.isEmpty()) {
      out.prose(
          "    ",
          together.stream().anyMatch(NodeExit::mayHaveLostData)
              ? "Their data may not all have arrived, so check these for holes and a missing end:"
              : "Open for writing, so check that these are complete:");
      lines.forEach(line -> out.line("      " + line));
    }
    together.stream()
        .flatMap(one -> owner.note(one).stream())
        .flatMap(note -> note.warnings().stream())
        .distinct()
        .forEach(text -> out.prose("    ", text));
  }

  private static String remark(OpenFile file) {
    if (!file.job().isEmpty()) {
      return "";
    }
    return file.uid() < 0 ? "  (its writer is not known)" : "  (its user's, in no known job)";
  }

  private String time(NodeExit one) {
    return Words.time(one.at(), summary.question().zone());
  }

  private static String why(NodeExit hit) {
    if (hit.isRehearsal()) {
      return "An administrator rehearsed an eviction on this node (" + Words.cause(hit) + ").";
    }
    if (hit.fate().isSilent()) {
      return "This VM went with no notice, within "
          + Text.duration(NodeNote.RENEWED_EVERY)
          + " of that time.";
    }
    String what =
        switch (hit.restored() ? "cancelled" : hit.cause().toLowerCase(Locale.ROOT)) {
          case "cancelled" -> "Azure gave notice for this VM, and then cancelled it";
          case "preempt" -> "Azure took this Spot VM back";
          case "terminate" -> "This VM was deleted";
          case "reboot", "redeploy" -> "Azure restarted this VM";
          default -> "This VM went down";
        };
    return what + " (" + Words.cause(hit) + ").";
  }

  private static String release(NodeExit hit) {
    String what =
        hit.fate().hasRecord()
            ? "the release ended " + hit.fate()
            : "the file system was never released, so the last writes may be lost";
    return "On "
        + hit.node().nodeName()
        + " "
        + what
        + (Words.harm(hit).isEmpty() ? "" : ": " + Words.harm(hit))
        + ".";
  }
}
