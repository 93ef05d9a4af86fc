package lustreguard.testing;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Waits for what must happen. The limit only ends a test that has failed; it times nothing. */
public final class Await {
  private static final Duration LIMIT = Duration.ofSeconds(90);
  private static final long FIRST_PAUSE_NANOS = 1_000_000;
  private static final long LONGEST_PAUSE_NANOS = 25_000_000;

  private Await() {}

  public static void until(BooleanSupplier condition, Supplier<String> failure) {
    long start = System.nanoTime();
    long pause = FIRST_PAUSE_NANOS;
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - start > LIMIT.toNanos()) {
        throw new AssertionError(failure.get());
      }
      LockSupport.parkNanos(pause);
      pause = Math.min(LONGEST_PAUSE_NANOS, pause + pause / 2);
    }
  }

  public static void until(BooleanSupplier condition) {
    until(condition, () -> "it did not happen within " + LIMIT);
  }
}
