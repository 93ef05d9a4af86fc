package lustreguard.time;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Lets a thread at the edge wait for something that nothing announces. */
public final class Backoff {
  private static final long FIRST_NANOS = 200_000;
  private static final long LONGEST_NANOS = 10_000_000;

  private Backoff() {}

  /** Waits for the condition until the deadline, and says whether it held. */
  public static boolean until(BooleanSupplier condition, Deadline deadline) {
    for (long pause = FIRST_NANOS;
        !condition.getAsBoolean();
        pause = Math.min(LONGEST_NANOS, pause * 2)) {
      if (deadline.hasPassed()) {
        return false;
      }
      LockSupport.parkNanos(pause);
    }
    return true;
  }
}
