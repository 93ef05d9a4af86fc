package lustreguard.report;

import static java.util.Objects.requireNonNullElse;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Notice against release time, for one type of event.
 *
 * @param notice of those that had some
 * @param release of those that ended with the file system gone
 * @param spare what was left of the notice then
 * @param late those of them that ended after the deadline
 */
record Timing(
    String cause,
    Optional<Percentiles> notice,
    Optional<Percentiles> release,
    Optional<Percentiles> spare,
    long late) {

  static Timing of(String cause, Summary summary) {
    List<NodeExit> all = summary.where(exit -> exit.cause().equals(cause));
    long[] spare = all.stream().flatMapToLong(one -> one.spareMs().stream()).toArray();
    return new Timing(
        cause,
        Percentiles.of(
            all.stream()
                .mapToLong(one -> requireNonNullElse(one.notice().givenMs(), 0L))
                .filter(given -> given > 0)),
        Percentiles.of(
            all.stream().filter(one -> one.fate().isGone()).mapToLong(NodeExit::durationMs)),
        Percentiles.of(Arrays.stream(spare)),
        Arrays.stream(spare).filter(left -> left < 0).count());
  }
}
