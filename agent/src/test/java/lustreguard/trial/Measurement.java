package lustreguard.trial;

import java.time.Duration;

/**
 * One run's figures.
 *
 * @param unwritten Lustre's count of dirty bytes, just before the ending
 * @param lived the time from the notice, or the start of the shutdown, to the node's death
 */
record Measurement(long unwritten, String outcome, Duration lived, Aftermath aftermath) {}
