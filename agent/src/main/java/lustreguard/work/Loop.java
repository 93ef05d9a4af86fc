package lustreguard.work;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import lustreguard.time.Clock;
import lustreguard.time.Deadline;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import org.jspecify.annotations.Nullable;

/**
 * Gives a machine its turns, one at a time. Whichever thread brings news takes the turn itself,
 * since a turn never blocks; a thread in {@link #runUntil} takes those that time calls for.
 */
public final class Loop implements Calls {
  private record Sleeper(BooleanSupplier condition, Moment until) {}

  private final Clock clock;
  private final ThreadPools pools;
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition news = lock.newCondition();
  private final List<Sleeper> sleepers = new ArrayList<>();
  private Machine machine = tick -> {};
  private @Nullable Moment alarm;

  public Loop(ThreadPools pools) {
    this.clock = pools.clock();
    this.pools = pools;
  }

  /** The machine comes second because it is built with this loop as its {@link Calls}. */
  public void drive(Machine driven) {
    tell(() -> machine = driven);
  }

  @Override
  public <T> Call<T> start(Lane lane, Callable<T> action) {
    Call<T> call = new Call<>(clock.now());
    pools.workersOf(lane).execute(() -> tell(call.perform(action)));
    return call;
  }

  /** Changes the machine between turns. */
  public void tell(Runnable input) {
    lock.lock();
    try {
      input.run();
      turn();
    } finally {
      lock.unlock();
    }
  }

  /** Reads or changes the machine between turns. */
  public <T> T ask(Supplier<T> question) {
    lock.lock();
    try {
      T answer = question.get();
      turn();
      return answer;
    } finally {
      lock.unlock();
    }
  }

  /** Keeps the machine's time until the condition holds or the deadline, and says which. */
  public boolean runUntil(BooleanSupplier condition, Deadline deadline) {
    lock.lock();
    try {
      while (true) {
        turn();
        if (condition.getAsBoolean()) {
          return true;
        }
        if (deadline.hasPassed()) {
          return false;
        }
        sleep(
            new Sleeper(
                condition, alarm == null ? deadline.moment() : alarm.orEarlier(deadline.moment())));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    } finally {
      lock.unlock();
    }
  }

  private void sleep(Sleeper sleeper) throws InterruptedException {
    sleepers.add(sleeper);
    try {
      @SuppressWarnings("WaitNotInLoop") // The loop is the caller's.
      long unused = news.awaitNanos(clock.now().until(sleeper.until()).toNanos());
    } finally {
      sleepers.remove(sleeper);
    }
  }

  private void turn() {
    Tick tick = new Tick(clock);
    machine.advance(tick);
    alarm = tick.alarm().orElse(null);
    boolean wake = false;
    for (Sleeper sleeper : sleepers) {
      wake |=
          (alarm != null && alarm.isBefore(sleeper.until())) || sleeper.condition().getAsBoolean();
    }
    if (wake) {
      news.signalAll();
    }
  }
}
