package lustreguard.summary;

import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;

/**
 * What a report is asked for.
 *
 * @param rehearsals whether to count the rehearsals, instead of the real ones
 * @param now the time at which the nodes' silence is judged
 * @param zone in which times are shown to people
 */
public record Question(
    Path directory,
    Optional<Instant> since,
    Optional<String> job,
    boolean rehearsals,
    Instant now,
    ZoneId zone) {
  boolean includes(Instant time) {
    return since.isEmpty() || !time.isBefore(since.get());
  }
}
