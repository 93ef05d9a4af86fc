package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.FakeAzure;
import lustreguard.testing.Node;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An acknowledgement gives away the rest of the notice, which an after hook may need. */
@EndToEnd
class AfterHooksIT {
  private static final String WAITING = "waiting for the jobs and the after hooks";

  @AutoClose final Node node = new Node();

  @BeforeEach
  void installAHookThatWaits() {
    node.box.write(
        "hooks/after/upload",
        "#!/bin/sh\nuntil [ -e " + node.box.path("uploaded") + " ]; do sleep 0.1; done\n");
    node.startAgent();
  }

  @Test
  void aPreemptWaitsForItBeyondTheGrace() {
    String event = node.azure.publish("Preempt", 110, List.of(FakeAzure.VM));
    node.agent().says(WAITING);
    assertThat(node.isReleased()).isTrue();
    node.assertNotAcknowledged();
    node.box.write("uploaded", "");
    node.assertAcknowledged(event);
  }

  @Test
  @Tag("system")
  void aTerminateWaitsNoLongerThanTheGrace() {
    node.assertAcknowledged(node.azure.publish("Terminate", 600, List.of(FakeAzure.VM)));
    assertThat(node.journal()).doesNotContain("was killed");
  }
}
