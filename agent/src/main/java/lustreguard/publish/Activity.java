package lustreguard.publish;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import lustreguard.record.SchedulerReport;
import org.jspecify.annotations.Nullable;

/**
 * What a node would lose, and keep others waiting for, if it went now. What could not be read is
 * null.
 *
 * @param jobs the scheduler's, as far as their processes show them
 */
public record Activity(
    @Nullable List<SchedulerReport.Job> jobs,
    @Nullable Long lockedObjects,
    @Nullable Long unwrittenBytes) {
  public static final Activity UNKNOWN = new Activity(null, null, null);

  public Activity {
    jobs = jobs == null ? null : List.copyOf(jobs);
  }

  public List<SchedulerReport.Job> knownJobs() {
    return requireNonNullElse(jobs, List.of());
  }

  /** Whether its death is known to harm nobody. */
  public boolean hasNothingAtStake() {
    return equals(new Activity(List.of(), 0L, 0L));
  }
}
