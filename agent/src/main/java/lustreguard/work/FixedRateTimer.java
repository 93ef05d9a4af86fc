package lustreguard.work;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import lustreguard.time.Clock;
import lustreguard.time.Deadline;
import lustreguard.time.Moment;

/**
 * Starts a duty at each interval, though earlier ones may be stuck.
 *
 * <p>Two workers wait for alternate turns, and each does its own duty, which spares an idle node
 * the wake-up of a second thread. But while the other is busy it hands the duty to a third, so that
 * one of the two is always free to keep time.
 */
public final class FixedRateTimer {
  private final Clock clock;
  private final Executor workers;
  private final Duration interval;
  private final Supplier<Runnable> duties;
  private volatile boolean stopped;
  private Moment lastTurn;
  private int waiting;

  /** The supplier is called at each turn, and must not block. The duty that it gives may. */
  public FixedRateTimer(
      Clock clock, Executor workers, Duration interval, Supplier<Runnable> duties) {
    this.clock = clock;
    this.workers = workers;
    this.interval = interval;
    this.duties = duties;
    lastTurn = clock.now();
  }

  /** The first turn comes after one interval. */
  public void start() {
    workers.execute(this::takeTurns);
    workers.execute(this::takeTurns);
  }

  public void stop() {
    stopped = true;
  }

  private void takeTurns() {
    while (await(joinQueue())) {
      Runnable duty = duties.get();
      if (leaveQueue() > 0) {
        duty.run();
      } else {
        workers.execute(duty);
      }
    }
  }

  /** Turns that were missed, as while the VM was frozen, are not made up for. */
  private synchronized Deadline joinQueue() {
    waiting++;
    lastTurn = lastTurn.orLater(clock.now()).plus(interval);
    return new Deadline(clock, lastTurn);
  }

  /** Returns how many are still waiting. */
  private synchronized int leaveQueue() {
    return --waiting;
  }

  private boolean await(Deadline turn) {
    while (!turn.hasPassed()) {
      LockSupport.parkNanos(turn.remaining().toNanos());
    }
    return !stopped;
  }
}
