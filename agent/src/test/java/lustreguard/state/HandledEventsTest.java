package lustreguard.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import lustreguard.record.Outcome;
import org.junit.jupiter.api.Test;

class HandledEventsTest {
  @Test
  void oldEventsAreForgottenButNeverOneThatIsListedAndAllAreCounted() {
    HandledEvents handled = HandledEvents.EMPTY;
    for (int event = 0; event < 100; event++) {
      handled =
          handled
              .withReported("e" + event, Outcome.RELEASED)
              .withAcknowledged("e" + event)
              .withDismissed("e" + event)
              .trimmed(List.of("e1"));
    }
    assertThat(handled.acknowledged())
        .hasSize(17)
        .contains("e1", "e99")
        .isEqualTo(handled.dismissed());
    assertThat(handled.reported()).hasSize(17);
    assertThat(handled.hasReported("e1", Outcome.RELEASED)).isTrue();
    assertThat(handled.acknowledgements()).isEqualTo(100);
  }
}
