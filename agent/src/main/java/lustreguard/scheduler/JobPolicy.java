package lustreguard.scheduler;

import java.time.Duration;

/**
 * What the settings ask for the scheduler's jobs.
 *
 * @param checkpoint how long a job that asked for a warning has; zero sends none
 */
public record JobPolicy(Duration checkpoint, boolean requeue) {}
