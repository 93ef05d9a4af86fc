package lustreguard.work;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import lustreguard.simulation.VirtualLoop;
import org.junit.jupiter.api.Test;

class CallBatchTest {
  private final VirtualLoop loop = new VirtualLoop(() -> 100_000);
  private final List<Integer> ended = new ArrayList<>();
  private int workers;

  private CallBatch<Integer, Boolean> run(int calls, IntPredicate blocks) {
    Calls counted =
        new Calls() {
          @Override
          public <T> Call<T> start(Lane lane, Callable<T> action) {
            workers++;
            return loop.start(lane, action);
          }
        };
    CallBatch<Integer, Boolean> batch = new CallBatch<>(counted, Calls.Lane.SERVER, 2);
    for (int key : IntStream.range(0, calls).toArray()) {
      batch.add(
          key,
          loop.now(),
          () -> {
            if (blocks.test(key)) {
              throw VirtualLoop.Blocked.forEver();
            }
            return true;
          });
    }
    loop.drive(tick -> batch.advance(tick, (key, call) -> ended.add(key)));
    loop.runUntil(() -> false, Duration.ofMillis(300));
    return batch;
  }

  @Test
  void promptCallsShareTheFirstWorkers() {
    assertThat(run(500, key -> false).isEmpty()).isTrue();
    assertThat(ended).hasSize(500);
    assertThat(workers).isEqualTo(2);
  }

  @Test
  void aThousandThatBlockHoldUpNeitherThoseBeforeNorThoseAfter() {
    CallBatch<Integer, Boolean> batch = run(1002, key -> key > 0 && key <= 1000);
    assertThat(ended).containsExactly(0, 1001);
    assertThat(batch.contains(1)).isTrue();
  }
}
