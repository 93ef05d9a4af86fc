package lustreguard.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import lustreguard.testing.Await;
import lustreguard.time.Clock;
import lustreguard.time.Moment;
import lustreguard.work.ThreadPools;
import org.junit.jupiter.api.Test;

class EventWritersTest {
  private final Thread caller = Thread.currentThread();
  private final CompletableFuture<Thread> worker = new CompletableFuture<>();
  private final CompletableFuture<Boolean> mayAnswer = new CompletableFuture<>();

  /** A worker reads the clock between its inspection and its answer, and is held up there. */
  private final Clock clock =
      new Clock() {
        @Override
        public Moment now() {
          if (!Thread.currentThread().equals(caller)) {
            worker.complete(Thread.currentThread());
            mayAnswer.join();
          }
          return Clock.SYSTEM.now();
        }

        @Override
        public Instant wallTime() {
          return Clock.SYSTEM.wallTime();
        }
      };

  @Test
  void aLateAnswerDoesNotMakeADeadWritersFilesFinished() throws IOException, InterruptedException {
    EventWriters writers = new EventWriters(ThreadPools.start(clock));
    Process writer = new ProcessBuilder("cat").start();
    int pid = (int) writer.pid();
    writers.of(Set.of(pid));
    Thread late = worker.join();
    writer.getOutputStream().close();
    writer.waitFor();
    mayAnswer.complete(true);
    Await.until(
        () ->
            Arrays.stream(late.getStackTrace())
                .noneMatch(frame -> frame.getClassName().contains("FanOut")));

    assertThat(writers.of(Set.of(pid)).get(pid).isAlive()).isFalse();
  }
}
