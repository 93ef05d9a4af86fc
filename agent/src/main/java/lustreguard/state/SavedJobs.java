package lustreguard.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Optional;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.Workload;
import lustreguard.time.Moment;
import org.jspecify.annotations.Nullable;

/**
 * How far a release has got with the scheduler's jobs.
 *
 * @param warnedNanos when their warning went out, if one did
 * @param asked saved before the agent's SIGTERM, so that none gets a second
 * @param askedJobs the same for each job, while others are yet to be asked
 */
public record SavedJobs(
    Workload workload, @Nullable Long warnedNanos, boolean asked, List<String> askedJobs) {
  public SavedJobs {
    requireNonNull(workload);
    askedJobs = List.copyOf(requireNonNullElse(askedJobs, List.of()));
  }

  public boolean wasAsked(JobStep step) {
    return asked || askedJobs.contains(step.job());
  }

  public Optional<Moment> warnedAt() {
    return Optional.ofNullable(warnedNanos).map(Moment::new);
  }
}
