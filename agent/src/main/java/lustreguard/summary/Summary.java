package lustreguard.summary;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import lustreguard.report.NodeNote;
import lustreguard.text.Text;

/**
 * What a report is made of.
 *
 * @param departures the real ones in the period, oldest first
 * @param earlier how many others the period leaves out
 * @param stopped agents that were stopped in the period, on nodes that left no record
 */
record Summary(
    Question question,
    List<Departure> departures,
    List<Departure> rehearsals,
    List<HitJob> jobs,
    List<Damaged> damaged,
    int earlier,
    int running,
    int releasing,
    int stopped) {

  static Summary of(
      Question question, RollCall all, List<Damaged> damaged, Optional<JobStory> story) {
    List<Departure> wanted =
        all.departures().stream()
            .filter(one -> story.isEmpty() || story.get().isIn(one))
            .filter(one -> one.isRehearsal() || !question.rehearsals())
            .toList();
    Map<Boolean, List<Departure>> byRehearsal =
        wanted.stream()
            .filter(departure -> question.includes(lastPossible(departure)))
            .collect(Collectors.partitioningBy(one -> one.isRehearsal() && !question.rehearsals()));
    List<Departure> real = requireNonNull(byRehearsal.get(false));
    List<Departure> rehearsals = requireNonNull(byRehearsal.get(true));
    return new Summary(
        question,
        real,
        rehearsals,
        HitJob.among(real).stream()
            .filter(hit -> story.isEmpty() || story.get().isAbout(hit))
            .toList(),
        damaged,
        wanted.size() - real.size() - rehearsals.size(),
        all.running(),
        all.releasing(),
        (int) all.stopped().stream().filter(question::includes).count());
  }

  /** A silent node went at some time before its next note was due. */
  private static Instant lastPossible(Departure departure) {
    return departure.fate().isSilent()
        ? departure.at().plus(NodeNote.RENEWED_EVERY)
        : departure.end();
  }

  List<Departure> where(Predicate<Departure> test) {
    return departures.stream().filter(test).toList();
  }

  List<Departure> with(Fate fate) {
    return where(departure -> departure.fate() == fate);
  }

  List<Departure> gaveUpData() {
    return where(departure -> departure.abandonedBytes() > 0);
  }

  long abandonedBytes() {
    return departures.stream().mapToLong(Departure::abandonedBytes).sum();
  }

  /** A file that cannot be read may be the one that tells of harm. */
  boolean isClean() {
    return damaged.isEmpty() && departures.stream().noneMatch(Departure::hadTrouble);
  }

  /** How often each value occurs, the most frequent first. */
  static Map<String, Long> tally(Stream<String> values) {
    Map<String, Long> ranked = new LinkedHashMap<>();
    values.collect(groupingBy(value -> value, TreeMap::new, counting())).entrySet().stream()
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .forEach(entry -> ranked.put(entry.getKey(), entry.getValue()));
    return ranked;
  }

  Map<String, Long> causes() {
    return tally(departures.stream().map(Departure::cause).filter(cause -> !cause.isEmpty()));
  }

  /** The times of each type of event: a Terminate's minutes would hide a Preempt's seconds. */
  List<Timing> timings() {
    return causes().keySet().stream().limit(8).map(cause -> Timing.of(cause, this)).toList();
  }

  /** One that was restored can go twice. 1.0.0 named no boot, so each of its records is a node. */
  long nodes() {
    return departures.stream()
        .map(one -> one.node().bootId().isEmpty() ? one.file() : Departure.boot(one.node()))
        .distinct()
        .count();
  }

  /** The first line. */
  String headline() {
    long nodes = nodes();
    String went =
        Words.count(nodes, "node")
            + " went"
            + (nodes == departures.size() ? "" : " " + Words.count(departures.size(), "time"));
    if (isClean()) {
      return departures.isEmpty()
          ? "Clean, with nothing to report: no node is known to have gone."
          : "Clean: "
              + went
              + (departures.size() == 1 ? ", and was" : ", and every one was")
              + " released.";
    }
    List<String> findings = new ArrayList<>();
    for (Fate fate :
        List.of(
            Fate.VANISHED,
            Fate.CRASHED,
            Fate.UNFINISHED,
            Fate.HELD,
            Fate.LOCKS_DROPPED,
            Fate.UNCONFIRMED)) {
      int count = where(one -> one.fate() == fate && one.abandonedBytes() == 0).size();
      if (count > 0) {
        findings.add(
            Words.number(count) + " " + (fate.isSilent() ? "" : Words.were(count) + " ") + fate);
      }
    }
    if (!gaveUpData().isEmpty()) {
      findings.add(Words.number(gaveUpData().size()) + " gave up data");
    }
    String unread = Words.count(damaged.size(), "file") + " could not be read";
    if (findings.isEmpty()) {
      return "Trouble: "
          + unread
          + "."
          + (departures.isEmpty()
              ? ""
              : " The rest say that "
                  + went
                  + " and "
                  + Words.were(departures.size())
                  + " released.");
    }
    return "Trouble: "
        + went
        + ", of which "
        + Words.list(findings)
        + (damaged.isEmpty() ? "" : "; " + unread)
        + ".";
  }

  /** Which folder, and which time. */
  String scope() {
    ZoneId zone = question.zone();
    String period =
        question.since().map(since -> ", since " + Words.timeAndZone(since, zone)).orElse("");
    if (period.isEmpty() && !departures.isEmpty()) {
      Instant last = departures.get(departures.size() - 1).at();
      period =
          (departures.size() == 1
                  ? ", at "
                  : ", from " + Words.time(departures.get(0).at(), zone) + " to ")
              + Words.timeAndZone(last, zone);
    }
    return (question.rehearsals() ? "Rehearsals in " : "In ")
        + question.directory()
        + period
        + question.job().map(job -> ", for job " + job).orElse("")
        + ".";
  }

  /** What is neither counted nor trouble, and why there may be nothing to count. */
  List<String> remarks() {
    List<String> remarks = new ArrayList<>();
    if (departures.isEmpty() && question.job().isPresent()) {
      remarks.add("No record names job " + question.job().get() + ".");
    } else if (departures.isEmpty() && question.rehearsals()) {
      remarks.add("No rehearsal has left a record.");
    } else if (departures.isEmpty()
        && rehearsals.isEmpty()
        && damaged.isEmpty()
        && earlier + running + releasing + stopped == 0) {
      remarks.add(
          "The folder is empty: it has no record of an eviction, and no node has noted that it is there.");
      remarks.add(
          "Either this is not the nodes' report-dir, or they have none set, or they cannot write to it. \"lustre-guard check\" on a node says which.");
    }
    if (earlier > 0) {
      remarks.add("--since leaves out " + Words.count(earlier, "earlier one") + ".");
    }
    if (!rehearsals.isEmpty()) {
      List<String> kinds = new ArrayList<>();
      tally(
              rehearsals.stream()
                  .map(
                      one ->
                          one.rehearsal().equals(Departure.DRY_RUN)
                              ? one.rehearsal()
                              : "simulated and " + one.fate()))
          .forEach(
              (kind, count) ->
                  kinds.add(
                      kind.equals(Departure.DRY_RUN)
                          ? Words.count(count, kind)
                          : Words.number(count) + " " + kind));
      remarks.add(
          "Counted apart: "
              + Words.count(rehearsals.size(), "rehearsal")
              + " ("
              + String.join(", ", kinds)
              + "), which --rehearsals reports on.");
    }
    if (running > 0) {
      remarks.add(
          "Still there: "
              + Words.count(running, "node")
              + ", heard of in the last "
              + Text.duration(NodeNote.SILENT_AFTER)
              + (releasing == 0 ? "" : ", with " + Words.count(releasing, "release") + " under way")
              + ".");
    }
    if (stopped > 0) {
      remarks.add(
          "The agent was stopped or removed on "
              + Words.count(stopped, "node")
              + ", so nothing later is known from there.");
    }
    return remarks;
  }
}
