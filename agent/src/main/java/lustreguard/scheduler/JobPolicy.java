package lustreguard.scheduler;

import lustreguard.time.GracePeriod;

/**
 * What the settings ask for the scheduler's jobs.
 *
 * @param checkpoint how long a job that asked for a warning has; zero sends none
 */
public record JobPolicy(GracePeriod checkpoint, boolean requeue) {}
