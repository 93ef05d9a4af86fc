package lustreguard.simulation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SimulationTest {
  @Test
  void everyPromiseHoldsAndWhatCanFinishDoes() {
    Map<String, List<Long>> failures = Simulate.failures(1, 10_000);
    assertThat(failures.keySet())
        .as(
            () ->
                failures.values().stream()
                    .map(seeds -> Simulate.replay(seeds.get(0)))
                    .collect(joining("\n\n")))
        .isEmpty();
  }

  @Test
  void aSeedReplaysExactly() {
    List<String> histories = LongStream.rangeClosed(1, 50).mapToObj(Simulate::replay).toList();
    assertThat(LongStream.rangeClosed(1, 50).mapToObj(Simulate::replay))
        .containsExactlyElementsOf(histories);
    assertThat(histories)
        .anyMatch(
            history ->
                history.contains("takes the acknowledgement") && history.contains("starts again"));
  }
}
