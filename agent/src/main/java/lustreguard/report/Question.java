package lustreguard.report;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a report is asked for.
 *
 * @param asOf the end of the period, if that is not the present
 * @param rehearsals whether to count the rehearsals, instead of the real ones
 * @param present in the zone in which times are shown to people
 */
public record Question(
    Path directory,
    Optional<Instant> since,
    Optional<Instant> asOf,
    Optional<String> job,
    Optional<String> user,
    boolean rehearsals,
    ZonedDateTime present) {
  /** The time at which the nodes' silence is judged. */
  Instant now() {
    return asOf.orElseGet(present::toInstant);
  }

  ZoneId zone() {
    return present.getZone();
  }

  boolean isTooEarly(Instant time) {
    return since.filter(time::isBefore).isPresent();
  }

  boolean isTooLate(Instant time) {
    return asOf.filter(time::isAfter).isPresent();
  }

  boolean isAboutAnOwner() {
    return job.isPresent() || user.isPresent();
  }

  /** "job 12", "user ada" or "job 12 of user ada". */
  String subject() {
    return Stream.of(job.map("job "::concat), user.map("user "::concat))
        .flatMap(Optional::stream)
        .collect(joining(" of "));
  }
}
