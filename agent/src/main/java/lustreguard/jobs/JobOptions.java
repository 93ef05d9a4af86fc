package lustreguard.jobs;

import java.time.Duration;
import lustreguard.scheduler.SchedulerSource;
import lustreguard.time.GracePeriod;

/**
 * The node's scheduler, and what the settings ask for its jobs.
 *
 * @param checkpoint how long a job that asked for a warning has; zero sends none
 * @param mayTrace whether processes may be paused with ptrace
 */
public record JobOptions(
    SchedulerSource schedulers, GracePeriod checkpoint, boolean requeue, boolean mayTrace) {
  public static final JobOptions NONE =
      new JobOptions(SchedulerSource.NONE, GracePeriod.fixed(Duration.ZERO), false, false);
}
