package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import lustreguard.testing.Await;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.FakeAzure;
import lustreguard.testing.Hold;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import lustreguard.testing.Sandbox;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Slips in a site's settings, and events that Azure takes back. */
@EndToEnd
@Tag("system")
class SitesIT {
  @AutoClose final Node node = new Node();

  @Test
  void noFaultInAnOutputSettingStopsTheRelease() {
    Hold.OPEN_FILE.start(node);
    node.set("report-dir", node.box.path("lustre/records"))
        .set("metrics-file", node.box.path("lustre/agent.prom"))
        .set("webhook", "hooks.example/s3cret")
        .set("webhook-on", "sometimes")
        .startAgent()
        .says("webhook-on");

    Program check = node.command("check");
    assertThat(check.status()).isOne();
    assertThat(List.of(check.out(), node.journal()))
        .allSatisfy(
            said ->
                assertThat(said)
                    .contains("report-dir", "metrics-file", "webhook:")
                    .doesNotContain("s3cret"));
    assertThat(node.box.sh("ls -A $DIR/lustre")).isEqualTo("job\n");
    node.evict();
  }

  @Test
  void aRehearsalsEndpointIsAProblemOnAzureAlone() {
    node.startAgent();
    assertThat(node.command("check").says("This node is").out())
        .containsPattern("warning +metadata +endpoint is");

    node.box.sh(
        """
        mount -n -t tmpfs class /sys/class; mkdir -p /sys/class/dmi/id
        echo 7783-7084-3265-9085-8269-3286-77 >/sys/class/dmi/id/chassis_asset_tag
        """);
    assertThat(node.command("check").says("not fully").out())
        .containsPattern("problem +metadata +endpoint is");
  }

  @Test
  void theDefaultFolderLeavesRoomOnItsShare() {
    Sandbox.requireRoot();
    // A root of its own, in which there can be a /shared.
    node.box.sh(
        """
        mkdir $DIR/root; mount -n -t tmpfs --make-unbindable root $DIR/root; cd $DIR/root; mkdir shared
        for entry in /*; do
            if [[ -L $entry ]]; then cp -P $entry .; elif [[ -d $entry && $entry != /shared ]]; then
                mkdir .$entry; mount -n --rbind $entry .$entry
            fi
        done
        mount -n -t tmpfs -o size=4m share shared; fallocate -l 4000k shared/filler
        """);
    node.set("report-dir", "/shared/lustre-guard")
        .startAgent("chroot $DIR/root")
        .says("nearly full");

    assertThat(node.box.sh("find $DIR/root/shared -name '*.json'")).isEmpty();
  }

  @Test
  void aCancelledTerminateGivesTheNodeBackAndTheReportSaysSo() {
    String before = node.mounts();
    node.set("report-dir", node.box.path("reports")).startAgent();
    String event = node.azure.publish("Terminate", 25, List.of(FakeAzure.VM, "another"));
    node.agent().says("names this VM");
    node.azure.withdraw(event);

    node.agent().says("will be restored in");
    node.assertSealed("lustre");
    node.agent().says("restoring the node").says(" from lustrefs");
    assertThat(node.mounts()).isEqualTo(before);
    Await.until(
        () -> node.box.sh("ls $DIR/reports/nodes").matches("(?s)(?=.*restored).*node\\.json.*"));
    assertThat(node.box.sh(node.launcher() + " report $DIR/reports"))
        .startsWith("Clean: no node went")
        .contains("Azure cancelled 1 event", "Still there: 1 node");
  }
}
