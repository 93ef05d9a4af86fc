package lustreguard.daemon;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import lustreguard.linux.Host;
import lustreguard.work.Workers;

/**
 * Gives free memory back to the node. Java's own TrimNativeHeapInterval would wake a thread every 5
 * s, whatever its value.
 */
record MemoryTrimmer(RunningAgent agent) {
  private static final Duration RETURN_MEMORY_EVERY = Duration.ofMinutes(1);

  void start() {
    Workers.spawn(
        "return-memory",
        () -> {
          while (true) {
            LockSupport.parkNanos(RETURN_MEMORY_EVERY.toNanos());
            // Java would grow the heap before it collected what a cancelled release left behind.
            if (agent.takeEndOfRelease()) {
              System.gc();
            }
            Host.returnFreeMemory();
          }
        });
  }
}
