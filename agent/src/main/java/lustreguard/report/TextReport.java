package lustreguard.report;

import static java.util.function.Predicate.not;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import lustreguard.record.EventRecord;
import lustreguard.record.SaveFate;
import lustreguard.record.Trouble;
import lustreguard.text.Text;

/** The report for a terminal or a mail. */
record TextReport(
    Summary summary,
    List<String> advice,
    List<String> saves,
    Optional<FileNotes> notes,
    Paragraphs out) {
  private static final int MOST_NODES = 25;
  private static final int MOST_JOBS = 15;
  private static final int MOST_DAMAGED = 200;

  void print() {
    out.line(Headline.of(summary));
    summary.doubt().ifPresent(doubt -> out.prose("", doubt));
    out.prose("", summary.scope());
    if (!summary.exits().isEmpty()) {
      printOutcomes();
      printNodes("Vanished: went with no release", summary.with(Fate.VANISHED));
      printNodes("Crashed: went down with no release, and came back", summary.with(Fate.CRASHED));
      printNodes("Unfinished: the release began and never ended", summary.with(Fate.UNFINISHED));
      printNodes(
          "Gave up data: " + Text.bytes(summary.abandonedBytes()) + " in all",
          summary.with(Trouble.GAVE_UP_DATA));
      printNodes(
          "Not released",
          summary.where(
              one ->
                  one.fate().hasRecord()
                      && one.had(Trouble.NOT_RELEASED)
                      && one.abandonedBytes() == 0));
      printNodes(
          "Late: Azure could have taken the VM before the release ended",
          summary.with(Trouble.LATE));
      printNodes("Saves that were cut short", summary.with(Trouble.SAVE_CUT_SHORT));
      notes.ifPresent(this::printFileCounts);
      printJobs();
      printTimings();
      printSaves();
    }
    printCost(summary.cost());
    if (!advice.isEmpty()) {
      out.heading("Advice");
      advice.forEach(fragment -> out.prose("  - ", fragment));
    }
    printDamaged(summary.damaged(), out);
    List<String> remarks = Remarks.on(summary);
    if (!remarks.isEmpty()) {
      out.blank();
      remarks.forEach(remark -> out.prose("", remark));
    }
  }

  private void printSaves() {
    if (!saves.isEmpty()) {
      out.heading("Time to save");
      saves.forEach(sentence -> out.prose("  ", sentence));
    }
  }

  private void printCost(Cost cost) {
    if (cost.ofJobs().isEmpty() && cost.sizes().isEmpty()) {
      return;
    }
    out.heading("Cost");
    cost.ofJobs().ifPresent(sentence -> out.prose("  ", sentence));
    if (!cost.sizes().isEmpty()) {
      List<String> headings =
          SizeRate.HEADINGS.stream().map(it -> it.toUpperCase(Locale.ROOT)).toList();
      out.table(headings, cost.sizes(), MOST_JOBS, SizeRate::cells);
    }
  }

  private void printOutcomes() {
    out.heading("Outcomes");
    String row = "  %" + Words.number(summary.exits().size()).length() + "s  %-13s  %s";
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
        summary.exits().stream().map(NodeExit::node).map(key).filter(not(String::isEmpty)));
  }

  private void printTally(String title, Map<String, Long> counts) {
    if (!counts.isEmpty()) {
      List<String> parts = new ArrayList<>();
      counts.forEach((name, count) -> parts.add(Words.number(count) + " " + name));
      out.prose("  ", title + ": " + Words.some(parts, 6) + ".");
    }
  }

  private void printNodes(String heading, List<NodeExit> nodes) {
    if (nodes.isEmpty()) {
      return;
    }
    out.heading(heading);
    Fate fate = nodes.get(0).fate();
    // The latest are the ones to see, if there is no room for all.
    List<NodeExit> latestFirst = new ArrayList<>(nodes);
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

  /** The paths are their owners' business, and only --job, --user and --files print them. */
  private void printFileCounts(FileNotes all) {
    List<NodeExit> nodes = summary.with(Trouble.GAVE_UP_DATA);
    if (nodes.isEmpty()) {
      return;
    }
    out.heading("Files that may be incomplete");
    for (NodeExit node : nodes.subList(0, Math.min(MOST_NODES, nodes.size()))) {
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
    long requeued = jobs.stream().filter(hit -> hit.last().isRequeued()).count();
    out.heading(
        "Jobs hit: "
            + Words.number(jobs.size())
            + " ("
            + Words.number(requeued)
            + " requeued, "
            + Words.number(jobs.size() - requeued)
            + " not)");
    boolean hasClusters = jobs.stream().map(HitJob::cluster).distinct().count() > 1;
    out.table(
        List.of("JOB", "CLUSTER", "USER", "NAME", "TIMES", "SAVE", "REQUEUED", "LAST HIT", "ON"),
        jobs,
        MOST_JOBS,
        hit ->
            List.of(
                hit.job().label(),
                hasClusters ? hit.cluster() : "",
                Text.shorten(hit.job().user(), 24),
                Text.shorten(hit.job().name(), 24),
                Words.number(hit.times()),
                hit.last().fate().map(SaveFate::label).orElse(""),
                requeue(hit.last()),
                Words.time(hit.last().first().at(), summary.question().zone()),
                hit.last().first().node().nodeName()));
  }

  private static String requeue(Interruption last) {
    return last.isRequeued()
        ? "yes"
        : last.successor().map("as "::concat).orElse(last.isRequeueUnknown() ? "not known" : "no");
  }

  private void printTimings() {
    List<Timing> timings =
        summary.timings().stream()
            .filter(one -> one.notice().isPresent() || one.release().isPresent())
            .toList();
    List<String> unwarned =
        summary.where(NodeExit::hadNoNotice).stream().map(NodeExit::name).toList();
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
                  cell(timing.notice(), Percentiles::least),
                  cell(timing.notice(), Percentiles::median),
                  cell(timing.release(), Percentiles::median),
                  cell(timing.release(), Percentiles::most),
                  cell(timing.spare(), Percentiles::least)));
    }
    if (!unwarned.isEmpty()) {
      out.prose(
          "  ",
          "No notice, as the event was due when it first showed: " + Words.some(unwarned, 5) + ".");
    }
  }

  private static String cell(Optional<Percentiles> spread, ToLongFunction<Percentiles> figure) {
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
