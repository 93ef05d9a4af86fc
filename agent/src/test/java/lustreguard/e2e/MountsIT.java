package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import lustreguard.testing.Await;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.Fixtures;
import lustreguard.testing.Hold;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import lustreguard.testing.Sandbox;
import lustreguard.testing.Witness;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Mounts that are covered, detached, in each other's way or oddly named. */
@EndToEnd
class MountsIT {
  @AutoClose final Node node = new Node();

  @Test
  void aDetachedClientThatIsStillConnectedIsNotTakenForGone() {
    Sandbox.requireRoot();
    node.box.sh("umount -n $DIR/lustre; mount -n -t tmpfs sysfs /sys/fs");
    Fixtures.resource("lustre/2.15/parameters.txt")
        .lines()
        .filter(line -> line.matches("/sys/fs/lustre/[^:]*-ffff8f2b422aa000/[^:]*:.*"))
        .map(line -> line.split(":", 2))
        .forEach(parameter -> node.box.write(parameter[0], parameter[1] + "\n"));
    node.startAgent();
    String event = node.azure.publish("Preempt");
    node.agent().says("outcome ");
    node.assertNotAcknowledged();
    node.box.sh("rm -r /sys/fs/lustre/*/*");
    node.assertAcknowledged(event);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Tag("system")
  void nobodyIsKilledInVainForAMountWhoseParentIsCovered(boolean beforeTheAgentStarts) {
    Sandbox.requireRoot();
    // No path leads to a covered tmpfs, so the agent knows it by its device number alone.
    node.withRareDeviceNumber("mnt/lustre");
    node.bystander(Node.IDLE_USER);
    if (!beforeTheAgentStarts) {
      node.startAgent().says("guarding");
    }
    node.box.sh("mount -n -t tmpfs resource-disk $DIR/mnt; mkdir $DIR/mnt/lustre");
    node.bystander("mnt/lustre", "exec 3>$M/local; rest");
    if (beforeTheAgentStarts) {
      node.startAgent();
    }
    String event = node.azure.publish("Preempt");
    node.agent().says("outcome ");
    node.azure.awaitPolls(10);
    assertThat(node.box.exists("mnt/lustre/local")).as(node.journal()).isTrue();
    node.box.sh("umount -n -l $DIR/mnt");
    node.assertAcknowledged(event);
  }

  @Test
  void anIgnoredMountBeneathIsBackAfterTheRestore() {
    node.box.sh(
        "cd $DIR/lustre; mkdir home; mount -n -t tmpfs homes home; echo thesis >home/draft");
    Witness home = node.watch("lustre/home");
    node.set("ignore-mount", node.box.path("lustre/home"));
    String before = node.mounts();
    Program editor = node.bystander("exec 3<$M/home/draft; rest");
    node.evict();
    assertThat(home.isGone()).isFalse();
    node.command("restore").succeeds();
    assertThat(node.mounts()).isEqualTo(before);
    assertThat(editor.isRunning()).isTrue();
  }

  @Test
  void aStrayByteInANameSurvivesTheReleaseTheRecordAndTheRestore() {
    String latin1 = "caf$'\\xe9'";
    node.box.sh("mkdir $DIR/%1$s; mount -n --bind $DIR/lustre $DIR/%1$s".formatted(latin1));
    String before = node.mounts();
    assertThat(before).contains("caf\\xe9");
    Program job =
        node.job(
            latin1, "py 'libc.prctl(15, b\"r\\xe9seau\"); f = open(M + \"/job/data\"); rest()'");
    String event = node.set("report-dir", node.box.path("reports")).evict();
    assertThat(job.status()).isEqualTo(Node.TERMINATED);
    node.assertSealed(latin1);

    JsonNode released = node.record(event).at("/fileSystems/0");
    assertThat(released.path("mountPoints").valueStream().map(JsonNode::asText))
        .anyMatch(point -> point.startsWith(node.box.path("caf")));
    assertThat(released.at("/victims/0/command").asText()).startsWith("r").endsWith("seau");
    node.box.sh(
        "cat $DIR/reports/*.json $DIR/%s.err | iconv -f UTF-8".formatted(node.agent().base()));

    node.agent().crash();
    assertThat(node.command("restore --json").succeeds().json().path("mounts")).hasSize(2);
    assertThat(node.mounts()).isEqualTo(before);
  }

  @Test
  void aReleaseUnderTimeoutFromADirectoryOnTheMountRunsToItsEnd() {
    Program job = Hold.IGNORES_SIGTERM.start(node);
    Program shell =
        node.box.start("cd $DIR/lustre/job; exec timeout 120 " + node.commandLine("release"));
    // timeout is a holder itself, and passes on the signals that it gets.
    Await.until(() -> shell.out().contains("outcome released"), shell::toString);
    assertThat(node.isReleased()).isTrue();
    assertThat(job.status()).isEqualTo(Node.KILLED);
    node.assertSealed("lustre");
  }
}
