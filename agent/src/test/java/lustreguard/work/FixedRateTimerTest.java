package lustreguard.work;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import lustreguard.testing.Await;
import lustreguard.time.Clock;
import lustreguard.time.Moment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** On a clock that moves only when told to, and a node with no thread to spare. */
class FixedRateTimerTest {
  private static final Duration INTERVAL = Duration.ofMillis(5);

  private final List<Thread> timekeepers = new CopyOnWriteArrayList<>();
  private final List<Runnable> handedOver = new CopyOnWriteArrayList<>();
  private final AtomicInteger turns = new AtomicInteger();
  private final AtomicInteger done = new AtomicInteger();
  private final Semaphore server = new Semaphore(Integer.MAX_VALUE / 2);
  private volatile Moment now = new Moment(0);
  private FixedRateTimer timer;

  @BeforeEach
  void start() {
    Clock clock =
        new Clock() {
          @Override
          public Moment now() {
            return now;
          }

          @Override
          public Instant wallTime() {
            return Instant.EPOCH;
          }
        };
    timer = new FixedRateTimer(clock, this::execute, INTERVAL, this::takeTurn);
    timer.start();
    settle();
  }

  @AfterEach
  void stop() {
    timer.stop();
    now = now.plus(Duration.ofDays(1));
    server.release(2);
    Await.until(() -> timekeepers.stream().noneMatch(Thread::isAlive));
  }

  private void execute(Runnable work) {
    if (timekeepers.size() < 2) {
      Thread thread = new Thread(work);
      timekeepers.add(thread);
      thread.start();
    } else {
      handedOver.add(work);
    }
  }

  private Runnable takeTurn() {
    turns.incrementAndGet();
    return () -> {
      server.acquireUninterruptibly();
      done.incrementAndGet();
    };
  }

  private void settle() {
    for (Thread thread : timekeepers) {
      Await.until(
          () ->
              thread.getState() == Thread.State.TIMED_WAITING
                  || (server.hasQueuedThreads() && thread.getState() == Thread.State.WAITING));
    }
  }

  private void pass(Duration time, int turnsDue) {
    int expected = turns.get() + turnsDue;
    now = now.plus(time);
    Await.until(() -> turns.get() >= expected);
    settle();
    assertThat(turns).hasValue(expected);
  }

  private void passIntervals(int count) {
    for (int i = 0; i < count; i++) {
      pass(INTERVAL, 1);
    }
  }

  @Test
  void whileDutiesEndInTimeNoThirdThreadIsWoken() {
    passIntervals(10);
    assertThat(done).hasValue(10);
    assertThat(handedOver).isEmpty();
  }

  @Test
  void dutiesThatAreStuckNeverTakeTheLastTimekeeper() {
    server.drainPermits();
    passIntervals(10);
    assertThat(done).hasValue(0);
    assertThat(handedOver).hasSize(9);

    server.release(100);
    Await.until(() -> done.get() == 1);
    settle();
    passIntervals(10);
    assertThat(done).hasValue(11);
    assertThat(handedOver).hasSize(9);
  }

  @Test
  void turnsThatWereMissedAreNotMadeUpFor() {
    // One for each timekeeper: Azure allows a VM five requests a second.
    pass(Duration.ofHours(1), 2);
    passIntervals(3);
  }
}
