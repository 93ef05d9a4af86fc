package lustreguard.report;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import lustreguard.publish.NodeNote;

/**
 * How often one VM size was evicted. Only nodes whose time is known are counted.
 *
 * @param evictions its Preempts
 * @param nodeHours that it was up in the period, evicted or not
 */
record SizeRate(String vmSize, long evictions, double nodeHours, double evictionsPerNodeHour) {
  static final List<String> HEADINGS =
      List.of("VM size", "Evictions", "Node-hours", "Per node-hour");

  private record Life(String size, double hours, long evictions) {
    /** A boot's files each tell of it up to their own time. */
    Life and(Life other) {
      return new Life(size, Math.max(hours, other.hours), evictions + other.evictions);
    }
  }

  /** The most often evicted come first. */
  static List<SizeRate> of(Question question, List<NodeExit> exits, List<Folder.Presence> nodes) {
    Map<String, Life> boots = new HashMap<>();
    for (NodeExit one : exits) {
      Long uptime = one.uptimeMs();
      if (uptime != null && !one.isRehearsal()) {
        boolean counts =
            one.cause().equalsIgnoreCase("Preempt")
                && !one.restored()
                && !question.isTooEarly(one.end())
                && !question.isTooLate(one.at());
        Life life =
            new Life(one.node().vmSize(), hours(question, one.at(), uptime), counts ? 1 : 0);
        boots.merge(NodeExit.boot(one.node()), life, Life::and);
      }
    }
    Set<String> evictedUnfinished =
        exits.stream()
            .filter(
                one ->
                    one.fate() == Fate.UNFINISHED
                        && !one.isRehearsal()
                        && one.cause().equalsIgnoreCase("Preempt"))
            .filter(one -> !question.isTooEarly(one.end()) && !question.isTooLate(one.at()))
            .map(one -> NodeExit.boot(one.node()))
            .collect(toSet());
    for (Folder.Presence presence : nodes) {
      NodeNote note = presence.note();
      Long uptime = Bounds.millis(note.uptimeMs());
      String boot = NodeExit.boot(note.node());
      if (uptime != null) {
        Life life =
            new Life(
                Bounds.word(note.node().vmSize()),
                hours(question, note.seenAt(), uptime),
                evictedUnfinished.contains(boot) ? 1 : 0);
        boots.merge(boot, life, Life::and);
      }
    }
    return boots.values().stream().collect(groupingBy(Life::size)).entrySet().stream()
        .map(size -> of(size.getKey(), size.getValue()))
        .filter(rate -> !rate.vmSize.isEmpty() && rate.nodeHours > 0)
        .sorted(
            Comparator.comparingDouble((SizeRate rate) -> -rate.evictionsPerNodeHour)
                .thenComparing(SizeRate::vmSize))
        .toList();
  }

  private static SizeRate of(String size, List<Life> lives) {
    long evictions = lives.stream().mapToLong(Life::evictions).sum();
    double hours = lives.stream().mapToDouble(Life::hours).sum();
    return new SizeRate(size, evictions, hours, evictions / hours);
  }

  /** The part of that uptime which lies in the period. */
  private static double hours(Question question, Instant end, long uptimeMs) {
    Instant boot = end.minusMillis(uptimeMs);
    Instant from = question.isTooEarly(boot) ? question.since().orElseThrow() : boot;
    Instant to = question.isTooLate(end) ? question.now() : end;
    return Math.max(0, Duration.between(from, to).toMillis()) / Cost.MILLIS_EACH_HOUR;
  }

  List<String> cells() {
    return List.of(
        vmSize,
        Words.number(evictions),
        Words.figure(nodeHours),
        Words.figure(evictionsPerNodeHour));
  }
}
