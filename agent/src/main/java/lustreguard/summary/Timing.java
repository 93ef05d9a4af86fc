package lustreguard.summary;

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
    Optional<Spread> notice,
    Optional<Spread> release,
    Optional<Spread> spare,
    long late) {

  static Timing of(String cause, Summary summary) {
    List<Departure> all = summary.where(departure -> departure.cause().equals(cause));
    long[] spare = all.stream().flatMapToLong(one -> one.spareMs().stream()).toArray();
    return new Timing(
        cause,
        Spread.of(
            all.stream()
                .mapToLong(one -> requireNonNullElse(one.notice().givenMs(), 0L))
                .filter(given -> given > 0)),
        Spread.of(all.stream().filter(one -> one.fate().isGone()).mapToLong(Departure::durationMs)),
        Spread.of(Arrays.stream(spare)),
        Arrays.stream(spare).filter(left -> left < 0).count());
  }
}
