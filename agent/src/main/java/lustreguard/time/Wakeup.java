package lustreguard.time;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Wakes one waiting thread early. A signal that nobody is waiting for ends the next wait. */
public final class Wakeup {
  private final Semaphore signals = new Semaphore(0);

  public void signal() {
    signals.release();
  }

  /** For a thread that has nothing to do unless it is signalled. */
  public void await() {
    try {
      signals.acquire();
      signals.drainPermits();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Returns true if it was signalled, and false at the deadline. */
  public boolean await(Deadline deadline) {
    try {
      boolean signalled = signals.tryAcquire(deadline.remaining().toNanos(), TimeUnit.NANOSECONDS);
      signals.drainPermits();
      return signalled;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
