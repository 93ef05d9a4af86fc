package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import lustreguard.testing.Await;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.FakeAzure;
import lustreguard.testing.Node;
import lustreguard.testing.NotifySocket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EndToEnd
@Tag("system")
class WatchdogIT {
  @AutoClose final Node node = new Node();
  private final NotifySocket systemd = NotifySocket.on(node);

  @Test
  void systemdIsNotWokenAtEveryPoll() {
    node.startAgent(systemd.environment("86400000000"));
    Await.until(() -> systemd.messages().size() > 1);
    node.azure.awaitPolls(10);
    assertThat(systemd.messages()).containsExactly("READY=1", "WATCHDOG=1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1000000", "", "infinity", "18446744073709551615"})
  void signsOfLifeGoOnWhilePollsHang(String watchdogMicros) {
    node.startAgent(systemd.environment(watchdogMicros));
    for (int i = 0; i < 100; i++) {
      node.azure.pollFaults.add(new FakeAzure.Fault(-1, ""));
    }
    Await.until(() -> node.azure.pollFaults.size() < 95);
    int before = systemd.messages().size();
    Await.until(() -> systemd.messages().size() > before + 3);
    assertThat(systemd.messages().stream().skip(1)).containsOnly("WATCHDOG=1");
  }
}
