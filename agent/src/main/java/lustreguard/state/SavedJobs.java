package lustreguard.state;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import lustreguard.scheduler.Workload;
import lustreguard.time.Moment;
import org.jspecify.annotations.Nullable;

/**
 * How far a release has got with the scheduler's jobs.
 *
 * @param warnedNanos when their warning went out, if one did
 * @param asked saved before the agent's SIGTERM, so that none gets a second
 */
public record SavedJobs(Workload workload, @Nullable Long warnedNanos, boolean asked) {
  public SavedJobs {
    requireNonNull(workload);
  }

  public Optional<Moment> warnedAt() {
    return Optional.ofNullable(warnedNanos).map(Moment::new);
  }
}
