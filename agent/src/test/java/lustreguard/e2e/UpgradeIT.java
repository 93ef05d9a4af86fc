package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.List;
import lustreguard.testing.Await;
import lustreguard.testing.Build;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.FakeAzure;
import lustreguard.testing.FakeJetpack;
import lustreguard.testing.Hold;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import lustreguard.testing.Sandbox;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The real 1.0.0 begins, and this build takes over at the same path. */
@EndToEnd
@Tag("system")
class UpgradeIT {
  private static Path released;

  @AutoClose final Node node = new Node().withRareDeviceNumber();

  private String mountsBefore;

  @BeforeAll
  static void buildTheReleasedVersion() {
    released = Build.released("1.0.0");
  }

  @BeforeEach
  void installTheReleasedVersion() {
    node.box.sh("mkdir $DIR/opt $DIR/apps; mount -n --bind $DIR/lustre $DIR/apps");
    install(released);
    node.use(Path.of(node.box.path("opt/bin/lustre-guard")))
        .set("report-dir", node.box.path("reports"));
    mountsBefore = guardedMounts();
  }

  private void install(Path launcher) {
    node.box.sh(
        "! mountpoint -q $DIR/opt || umount -n -l $DIR/opt; mount -n --bind %s $DIR/opt"
            .formatted(Sandbox.word(launcher.getParent().getParent())));
  }

  private String guardedMounts() {
    return node.mounts().replaceAll("(?m)^\\S+/opt .*\n", "");
  }

  private void assertRestores() {
    node.assertSealed("lustre");
    node.assertSealed("apps");
    node.command("restore").succeeds();
    assertThat(guardedMounts()).isEqualTo(mountsBefore);
  }

  @Test
  void duringTheGracePeriod() {
    Program job = Hold.countingSigterms(node);
    String event = node.beginSlowEviction();
    job.says("asked");
    node.crashDuringGrace();

    install(Sandbox.LAUNCHER);
    node.startAgent().says("resuming");
    node.assertUntouched(job);
    node.endGrace();
    node.assertAcknowledged(event);
    assertThat(job.out()).containsOnlyOnce("asked");
    assertThat(node.record(event).at("/fileSystems/0/victims/0/pid").asInt()).isEqualTo(job.pid());
    assertRestores();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void afterTheUnmountWhileItIsStillHeld(boolean onlyTheSealsAreLeft) {
    Program system = node.job(Hold.hidden(""));
    node.startAgent();
    String event = node.azure.publish("Terminate", 600, List.of(FakeAzure.VM));
    Await.until(() -> node.box.read("state/release.json").contains("\"held\""), node::journal);
    node.agent().crash();
    node.box.sh(onlyTheSealsAreLeft ? "rm -r $DIR/state" : "true");

    install(Sandbox.LAUNCHER);
    node.startAgent().says("outcome held");
    node.assertNotAcknowledged();
    system.crash();
    node.assertAcknowledged(event);
    assertThat(node.record(event).path("outcome").asText()).isEqualTo("released");
    if (!onlyTheSealsAreLeft) {
      assertRestores();
    }
  }

  @Test
  void afterAFinishedRelease() {
    Hold.OPEN_FILE.start(node);
    node.box.write("hooks/after/count", "#!/bin/sh\necho ran >>$DIR/after\n");
    String event = node.evict();
    Await.until(() -> node.box.read("state/events.json").contains("\"acknowledged\":[\""));
    Await.until(() -> node.box.read("state/release.json").contains("\"released\""));
    JsonNode before = node.command("status --json").succeeds().json();
    node.agent().crash();
    node.box.sh("rm $DIR/reports/*.json");

    install(Sandbox.LAUNCHER);
    node.startAgent().says("outcome released");
    node.azure.awaitPolls(10);
    JsonNode status = node.command("status --json").succeeds().json();
    // 1.0.0 had neither key.
    assertThat(((ObjectNode) status.at("/release/fileSystems/0/victims/0")).remove("fate").asText())
        .isEmpty();
    assertThat(((ObjectNode) status.at("/release/fileSystems/0")).remove("abandoned")).isEmpty();
    assertThat(List.of("/events", "/release/outcome", "/release/startedAt", "/release/fileSystems"))
        .allSatisfy(field -> assertThat(status.at(field)).isEqualTo(before.at(field)));
    assertThat(node.azure.everyApproval).containsExactly(event);
    assertThat(node.box.sh("ls $DIR/reports")).doesNotContain(".json");
    assertThat(node.box.read("after")).isEqualTo("ran\n");
    assertRestores();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void jetpacksHookAndWhatItHadAdopted(boolean theAgentIsStarted) {
    String hook = "jetpack/scripts/onPreempt.sh";
    FakeJetpack.install(node, true);
    node.box.write(hook, "#!/bin/sh\necho ran >>$DIR/theirs\n");
    Hold.OPEN_FILE.start(node);
    node.startAgent().crash();
    assertThat(node.box.read(hook)).contains("hook Preempt");

    install(Sandbox.LAUNCHER);
    if (theAgentIsStarted) {
      node.startAgent();
    }
    String event = node.azure.publish("Preempt");
    node.box.sh("$DIR/" + hook);
    assertThat(node.isReleased()).isTrue();
    assertThat(node.record(event).path("outcome").asText()).isEqualTo("released");
    assertThat(node.box.read("theirs")).isEqualTo("ran\n");
  }
}
