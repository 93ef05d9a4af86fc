package lustreguard.trial;

import java.time.Duration;

/**
 * How a node's life ended.
 *
 * @param unwritten Lustre's count of dirty bytes at the start of the end
 * @param lived the time from the notice, or the start of the shutdown
 */
record Death(Cause cause, long unwritten, Duration lived) {
  enum Cause {
    ACKNOWLEDGED,
    DEADLINE,
    EARLY,
    SHUTDOWN,
    NO_NOTICE
  }
}
