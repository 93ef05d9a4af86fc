package lustreguard.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ReplayTest {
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
