package lustreguard.report;

import static java.util.stream.Collectors.groupingBy;

import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import lustreguard.publish.NodeNote;
import lustreguard.record.Trouble;

/**
 * What a report is made of.
 *
 * @param exits the real ones in the period, oldest first
 * @param earlier how many others came before the period
 * @param later and how many after it
 * @param stopped agents that were stopped in the period, on nodes that left no record
 * @param doubt why the nodes that fell silent may be alive
 */
record Summary(
    Question question,
    List<NodeExit> exits,
    List<NodeExit> rehearsals,
    List<HitJob> jobs,
    List<Damaged> damaged,
    Cost cost,
    int earlier,
    int later,
    int running,
    int releasing,
    int stopped,
    Optional<String> doubt) {
  static Summary of(
      Question question, MissingNodes all, Folder folder, Optional<OwnerFilter> owner) {
    List<NodeExit> real = new ArrayList<>();
    List<NodeExit> rehearsals = new ArrayList<>();
    int earlier = 0;
    int later = 0;
    for (NodeExit any : all.exits()) {
      NodeExit one = owner.isEmpty() ? any : owner.get().narrow(any).orElse(null);
      if (one == null || (question.rehearsals() && !one.isRehearsal())) {
        continue;
      }
      if (question.isTooEarly(one.lastPossible())) {
        earlier++;
      } else if (question.isTooLate(one.at())) {
        later++;
      } else {
        (one.isRehearsal() == question.rehearsals() ? real : rehearsals).add(one);
      }
    }
    List<HitJob> jobs = HitJob.among(real);
    boolean isOfNodes = owner.isEmpty() && !question.rehearsals();
    return new Summary(
        question,
        real,
        rehearsals,
        jobs,
        folder.damaged(),
        Cost.of(jobs, isOfNodes ? SizeRate.of(question, all.exits(), folder.nodes()) : List.of()),
        earlier,
        later,
        all.running(),
        all.releasing(),
        (int)
            all.stopped().stream()
                .filter(at -> !question.isTooEarly(at) && !question.isTooLate(at))
                .count(),
        doubt(all, question.zone())
            .filter(any -> real.stream().anyMatch(one -> one.fate().isSilent())));
  }

  private static Optional<String> doubt(MissingNodes all, ZoneId zone) {
    List<NodeExit> exits = all.exits();
    if (all.running() > 0 || exits.isEmpty()) {
      return Optional.empty();
    }
    Instant last = exits.get(exits.size() - 1).at();
    long together =
        exits.stream()
            .filter(
                one -> one.fate().isSilent() && one.at().plus(NodeNote.SILENT_AFTER).isAfter(last))
            .count();
    return Optional.of(
            "The last "
                + Words.count(together, "node")
                + " fell silent together, so they may be alive: this folder is a copy, or its share is down or full. If so, give --as-of "
                + last.plusSeconds(1)
                    .truncatedTo(ChronoUnit.SECONDS)
                    .atZone(zone)
                    .toOffsetDateTime()
                + ".")
        .filter(words -> together > 1);
  }

  List<NodeExit> where(Predicate<NodeExit> test) {
    return exits.stream().filter(test).toList();
  }

  List<NodeExit> with(Fate fate) {
    return where(exit -> exit.fate() == fate);
  }

  List<NodeExit> with(Trouble trouble) {
    return where(exit -> exit.had(trouble));
  }

  long abandonedBytes() {
    return exits.stream().mapToLong(NodeExit::abandonedBytes).sum();
  }

  /** For an owner, a simulated eviction ends a job as a real one does. */
  List<NodeExit> hits() {
    return Stream.concat(exits.stream(), rehearsals.stream())
        .filter(hit -> !hit.rehearsal().equals(NodeExit.DRY_RUN))
        .sorted(Comparator.comparing(NodeExit::at))
        .toList();
  }

  /** A file that cannot be read may be the one that tells of harm. */
  Verdict verdict() {
    if (question.isAboutAnOwner() && hits().isEmpty()) {
      return Verdict.UNKNOWN;
    }
    if (!damaged.isEmpty()
        || (question.isAboutAnOwner() ? hits() : exits).stream().anyMatch(NodeExit::hadTrouble)) {
      return Verdict.TROUBLE;
    }
    boolean wasAnyHeard =
        question.isAboutAnOwner()
            || !exits.isEmpty()
            || (!question.rehearsals() && running + releasing + stopped > 0);
    return wasAnyHeard ? Verdict.CLEAN : Verdict.UNKNOWN;
  }

  /** How often each value occurs, the most frequent first. */
  static Map<String, Long> tally(Stream<String> values) {
    Map<String, Long> ranked = new LinkedHashMap<>();
    values
        .collect(groupingBy(value -> value, TreeMap::new, Collectors.counting()))
        .entrySet()
        .stream()
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .forEach(entry -> ranked.put(entry.getKey(), entry.getValue()));
    return ranked;
  }

  Map<String, Long> causes() {
    return tally(exits.stream().map(NodeExit::cause).filter(cause -> !cause.isEmpty()));
  }

  /** The times of each type of event: a Terminate's minutes would hide a Preempt's seconds. */
  List<Timing> timings() {
    return causes().keySet().stream().limit(8).map(cause -> Timing.of(cause, this)).toList();
  }

  /**
   * One that was restored by hand can go twice. A record that names no boot is a node of its own.
   */
  long nodes() {
    return exits.stream()
        .filter(one -> !one.restored())
        .map(one -> one.node().bootId().isEmpty() ? one.file() : NodeExit.boot(one.node()))
        .distinct()
        .count();
  }

  /** Which folder, and which time. */
  String scope() {
    ZoneId zone = question.zone();
    String period = question.since().map(since -> ", since " + Words.time(since, zone)).orElse("");
    if (period.isEmpty() && !exits.isEmpty()) {
      Instant last = exits.get(exits.size() - 1).at();
      period =
          (exits.size() == 1 ? ", at " : ", from " + Words.time(exits.get(0).at(), zone) + " to ")
              + Words.time(last, zone);
    }
    return (question.rehearsals() ? "Rehearsals in " : "In ")
        + question.directory()
        + period
        + (question.isAboutAnOwner() ? ", for " + question.subject() : "")
        + ".";
  }
}
