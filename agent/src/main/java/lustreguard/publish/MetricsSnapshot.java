package lustreguard.publish;

import java.util.Map;
import java.util.Optional;
import lustreguard.record.Outcome;
import lustreguard.record.ReleaseReport;
import lustreguard.record.Trouble;

/**
 * What the metrics are made from.
 *
 * @param eventCounts how many events there have been of each type
 * @param outcomeCounts how many have reached each outcome
 */
public record MetricsSnapshot(
    Status status,
    Map<String, Long> eventCounts,
    Map<Outcome, Long> outcomeCounts,
    Map<Trouble, Long> troubleCounts,
    int acknowledged,
    Optional<ReleaseReport> release) {}
