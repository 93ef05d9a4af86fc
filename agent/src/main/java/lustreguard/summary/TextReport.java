package lustreguard.summary;

import static java.util.function.Predicate.not;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import lustreguard.record.EventRecord;
import lustreguard.text.Text;

/** The report for a terminal or a mail. */
record TextReport(Summary summary, Optional<FileNotes> notes, Paragraphs out) {
  private static final int MOST_NODES = 25;
  private static final int MOST_JOBS = 15;
  private static final int MOST_DAMAGED = 200;

  void print() {
    out.line(summary.headline());
    out.prose("", summary.scope());
    if (!summary.departures().isEmpty()) {
      printOutcomes();
      printNodes(
          "Vanished: went with no release, so their jobs are not known",
          summary.with(Fate.VANISHED));
      printNodes("Crashed: went down with no release, and came back", summary.with(Fate.CRASHED));
      printNodes("Unfinished: the release began and never ended", summary.with(Fate.UNFINISHED));
      printNodes(
          "Gave up data: " + Text.bytes(summary.abandonedBytes()) + " in all",
          summary.gaveUpData());
      printNodes(
          "Not released",
          summary.where(
              one -> one.fate().hasRecord() && one.hadTrouble() && one.abandonedBytes() == 0));
      notes.ifPresent(this::printFileCounts);
      printJobs();
      printTimings();
    }
    List<String> advice = Advice.on(summary);
    if (!advice.isEmpty()) {
      out.heading("Advice");
      advice.forEach(piece -> out.prose("  - ", piece));
    }
    printDamaged(summary.damaged(), out);
    if (!summary.remarks().isEmpty()) {
      out.blank();
      summary.remarks().forEach(remark -> out.prose("", remark));
    }
  }

  private void printOutcomes() {
    out.heading("Outcomes");
    String row = "  %" + Words.number(summary.departures().size()).length() + "s  %-13s  %s";
    for (Fate fate : Fate.values()) {
      int count = summary.with(fate).size();
      if (count > 0) {
        out.line(String.format(row, Words.number(count), fate, fate.meaning));
      }
    }
    printTally("By cause", summary.causes());
    printTally("By node array", tally(EventRecord.NodeNames::nodeArray));
    printTally("By VM size", tally(EventRecord.NodeNames::vmSize));
  }

  private Map<String, Long> tally(Function<EventRecord.NodeNames, String> key) {
    return Summary.tally(
        summary.departures().stream().map(Departure::node).map(key).filter(not(String::isEmpty)));
  }

  private void printTally(String title, Map<String, Long> counts) {
    if (!counts.isEmpty()) {
      List<String> parts = new ArrayList<>();
      counts.forEach((name, count) -> parts.add(Words.number(count) + " " + name));
      out.prose("  ", title + ": " + Words.some(parts, 6) + ".");
    }
  }

  private void printNodes(String heading, List<Departure> nodes) {
    if (nodes.isEmpty()) {
      return;
    }
    out.heading(heading);
    Fate fate = nodes.get(0).fate();
    // The latest are the ones to see, if there is no room for all.
    List<Departure> latestFirst = new ArrayList<>(nodes);
    Collections.reverse(latestFirst);
    out.table(
        List.of("NODE", fate.isSilent() ? "LAST HEARD OF" : "BEGAN", "EVENT", "OUTCOME", "DETAIL"),
        latestFirst,
        MOST_NODES,
        node ->
            List.of(
                node.name(),
                Words.time(node.at(), summary.question().zone()),
                Words.cause(node),
                fate.hasRecord() && node.abandonedBytes() == 0 ? node.fate().toString() : "",
                Text.shorten(Words.harm(node), 160)));
  }

  /** The paths are their owners' business, and only --job prints them. */
  private void printFileCounts(FileNotes all) {
    List<Departure> nodes = summary.gaveUpData();
    if (nodes.isEmpty()) {
      return;
    }
    out.heading("Files that may be incomplete");
    for (Departure node : nodes.subList(0, Math.min(MOST_NODES, nodes.size()))) {
      out.prose(
          "  ",
          node.name() + ": " + all.of(node).map(TextReport::count).orElse("no note names them."));
    }
    if (nodes.size() > MOST_NODES) {
      out.prose(
          "  ",
          "The notes of "
              + Words.count(nodes.size() - MOST_NODES, "more node")
              + " are in the same folder.");
    }
  }

  private static String count(FileNotes.Note note) {
    return note.unread().isPresent()
        ? "listed in " + note.file() + ", but " + note.unread().get().reason() + "."
        : Words.count(note.files().size(), "file")
            + " in "
            + note.file()
            + ". "
            + String.join(" ", note.warnings());
  }

  private void printJobs() {
    List<HitJob> jobs = summary.jobs();
    if (jobs.isEmpty()) {
      out.heading("Jobs hit: none that a record names");
      return;
    }
    long requeued = jobs.stream().filter(hit -> hit.job().requeued()).count();
    out.heading(
        "Jobs hit: "
            + Words.number(jobs.size())
            + " ("
            + Words.number(requeued)
            + " requeued, "
            + Words.number(jobs.size() - requeued)
            + " not)");
    out.table(
        List.of("JOB", "USER", "NAME", "TIMES", "REQUEUED", "LAST HIT", "ON"),
        jobs,
        MOST_JOBS,
        hit ->
            List.of(
                HitJob.label(hit.job()),
                Text.shorten(hit.job().user(), 24),
                Text.shorten(hit.job().name(), 24),
                Words.number(hit.times()),
                hit.job().requeued() ? "yes" : "no",
                Words.time(hit.last().at(), summary.question().zone()),
                hit.last().node().nodeName()));
  }

  private void printTimings() {
    List<Timing> timings =
        summary.timings().stream()
            .filter(one -> one.notice().isPresent() || one.release().isPresent())
            .toList();
    List<String> unwarned =
        summary.where(Departure::hadNoNotice).stream().map(Departure::name).toList();
    if (timings.isEmpty() && unwarned.isEmpty()) {
      return;
    }
    out.heading("Notice against release time");
    if (!timings.isEmpty()) {
      out.table(
          List.of(
              "EVENT",
              "SHORTEST NOTICE",
              "MEDIAN NOTICE",
              "MEDIAN RELEASE",
              "SLOWEST RELEASE",
              "LEAST TO SPARE"),
          timings,
          timings.size(),
          timing ->
              List.of(
                  timing.cause(),
                  cell(timing.notice(), Spread::least),
                  cell(timing.notice(), Spread::median),
                  cell(timing.release(), Spread::median),
                  cell(timing.release(), Spread::most),
                  cell(timing.spare(), Spread::least)));
    }
    long late = timings.stream().mapToLong(Timing::late).sum();
    if (late > 0) {
      out.prose(
          "  ",
          Words.count(late, "release")
              + " ended after the deadline, when Azure could have taken the VM.");
    }
    if (!unwarned.isEmpty()) {
      out.prose(
          "  ",
          "No notice, as the event was due when it first showed: " + Words.some(unwarned, 5) + ".");
    }
  }

  private static String cell(Optional<Spread> spread, ToLongFunction<Spread> figure) {
    return spread.map(found -> Words.duration(figure.applyAsLong(found))).orElse("");
  }

  static void printDamaged(List<Damaged> damaged, Paragraphs out) {
    if (!damaged.isEmpty()) {
      out.heading("Damaged files, which are not counted");
      out.table(
          List.of("FILE", "WHY"),
          damaged,
          MOST_DAMAGED,
          file -> List.of(file.file(), file.reason()));
    }
  }
}
