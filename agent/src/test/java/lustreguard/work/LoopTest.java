package lustreguard.work;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import lustreguard.testing.Await;
import lustreguard.time.Clock;
import lustreguard.time.Moment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LoopTest {
  private static final Clock CLOCK = Clock.SYSTEM;
  private static final Workers WORKERS = new Workers("test", 1);

  private final Loop loop = new Loop(new ThreadPools(CLOCK, WORKERS, WORKERS, WORKERS));
  private final Thread timekeeper = new Thread(this::keepTime);
  private final AtomicInteger timedTurns = new AtomicInteger();
  private volatile boolean hasRung;
  private boolean isOver;
  private Moment alarm = CLOCK.now().plus(Duration.ofHours(1));

  private void keepTime() {
    loop.runUntil(() -> isOver, CLOCK.after(Duration.ofDays(1)));
  }

  @BeforeEach
  void start() {
    loop.drive(
        tick -> {
          if (Thread.currentThread().equals(timekeeper)) {
            timedTurns.incrementAndGet();
          }
          if (alarm != null && tick.hasReached(alarm)) {
            hasRung = true;
            alarm = null;
          }
        });
    timekeeper.start();
    awaitSleep();
  }

  @AfterEach
  void stop() {
    loop.tell(() -> isOver = true);
    Await.until(() -> !timekeeper.isAlive());
  }

  private void awaitSleep() {
    Await.until(() -> timekeeper.getState() == Thread.State.TIMED_WAITING);
  }

  private void setAlarm(Duration delay) {
    loop.tell(() -> alarm = null);
    loop.tell(() -> alarm = CLOCK.now().plus(delay));
  }

  @Test
  void anAlarmThatIsPutOffWakesNobody() {
    for (int i = 0; i < 200; i++) {
      setAlarm(Duration.ofHours(2));
      awaitSleep();
    }
    loop.tell(() -> isOver = true);
    Await.until(() -> !timekeeper.isAlive());
    assertThat(timedTurns).as("the first turn and the last").hasValue(2);
  }

  @Test
  void anAlarmThatIsBroughtForwardRings() {
    setAlarm(Duration.ofHours(2));
    assertThat(hasRung).isFalse();
    setAlarm(Duration.ofMillis(50));
    Await.until(() -> hasRung);
  }
}
