package lustreguard.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import lustreguard.record.Outcome;
import org.junit.jupiter.api.Test;

class LedgerTest {
  @Test
  void oldEventsAreForgottenButNeverOneThatIsListedAndAllAreCounted() {
    Ledger ledger = Ledger.EMPTY;
    for (int event = 0; event < 100; event++) {
      ledger =
          ledger
              .withReported("e" + event, Outcome.RELEASED)
              .withAcknowledged("e" + event)
              .withDismissed("e" + event)
              .trimmed(List.of("e1"));
    }
    assertThat(ledger.acknowledged())
        .hasSize(17)
        .contains("e1", "e99")
        .isEqualTo(ledger.dismissed());
    assertThat(ledger.reported()).hasSize(17);
    assertThat(ledger.hasReported("e1", Outcome.RELEASED)).isTrue();
    assertThat(ledger.acknowledgements()).isEqualTo(100);
  }
}
