package lustreguard.work;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import lustreguard.testing.Await;
import lustreguard.time.Clock;
import lustreguard.time.Moment;
import org.junit.jupiter.api.Test;

class FanOutTest {
  private final FanOut<Integer, Integer> fanOut =
      new FanOut<>(Clock.SYSTEM, new Workers("test", 1), Duration.ofMillis(20));
  private final Semaphore server = new Semaphore(0);
  private final AtomicInteger stuckCalls = new AtomicInteger();

  /** The first ten keys wait for the server. */
  private Map<Integer, Integer> ask() {
    return fanOut.ask(
        IntStream.range(0, 30).boxed().toList(),
        key -> {
          if (key < 10) {
            stuckCalls.incrementAndGet();
            server.acquireUninterruptibly();
            server.release();
          }
          return -key;
        });
  }

  @Test
  void thoseThatHangHideNoOtherAndAreNotAskedTwice() {
    Set<Integer> answered = new HashSet<>();
    Await.until(
        () -> {
          answered.addAll(ask().keySet());
          return answered.size() == 20 && stuckCalls.get() >= 10;
        });
    assertThat(ask().keySet()).allMatch(key -> key >= 10);
    assertThat(stuckCalls).hasValue(10);
    server.release();
    Await.until(() -> ask().containsKey(0));
  }

  @Test
  void aCallerThatStallsPastItsPatienceStillHasItsQuestionAsked() {
    AtomicLong seconds = new AtomicLong();
    Clock racing =
        new Clock() {
          @Override
          public Moment now() {
            return new Moment(Duration.ofSeconds(seconds.incrementAndGet()).toNanos());
          }

          @Override
          public Instant wallTime() {
            return Instant.EPOCH;
          }
        };
    AtomicBoolean wasTerminated = new AtomicBoolean();

    new FanOut<String, Boolean>(racing, new Workers("test", 1), Duration.ofMillis(100))
        .ask("key", key -> wasTerminated.getAndSet(true));

    Await.until(wasTerminated::get);
  }
}
