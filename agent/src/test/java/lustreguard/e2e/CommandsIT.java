package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import lustreguard.testing.Await;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.FakeAzure;
import lustreguard.testing.Hold;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import lustreguard.testing.Witness;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** release, restore, status and bad usage, as an administrator types them. */
@EndToEnd
class CommandsIT {
  @AutoClose final Node node = new Node();

  @Test
  void aDryReleaseListsTheHolders() {
    Program job = Hold.WORKING_DIRECTORY.start(node);
    assertThat(node.command("release --dry-run").succeeds().out())
        .contains(
            "pid " + job.pid() + ", user root, command \"sleep\" (working directory)",
            "nothing was changed");
    assertThat(job.isRunning()).isTrue();
    assertThat(node.isReleased()).isFalse();
  }

  @Test
  void restoreMountsAsBeforeWithItsBinds() {
    node.box.sh(
        "mkdir $DIR/apps; mount -n --bind $DIR/lustre $DIR/apps; mount -n -o remount,bind,ro,nosuid $DIR/apps");
    String before = node.mounts();
    Hold.OPEN_FILE.start(node);

    assertThat(node.command("release --json").succeeds().json().path("outcome").asText())
        .isEqualTo("released");
    assertThat(node.isReleased()).isTrue();
    assertThat(node.command("restore --dry-run").succeeds().out())
        .contains("would mount " + node.box.path("apps"));
    assertThat(node.command("restore --json").succeeds().json().path("mounts")).hasSize(2);
    assertThat(node.mounts()).isEqualTo(before);
    assertThat(node.command("restore").succeeds().out()).isEqualTo("nothing to restore\n");
  }

  @Test
  @Tag("system")
  void aRestoreThatFailsLeavesTheSealAndCanBeRepeated() {
    node.command("release").succeeds();
    node.box.write("bin/mount", "#!/bin/sh\necho 'no route to host'; exit 32\n");
    Program failed = node.box.start("PATH=$DIR/bin:$PATH " + node.commandLine("restore"));
    assertThat(failed.says("no route to host").status()).isEqualTo(1);
    node.assertSealed("lustre");
    node.command("restore").succeeds();
    node.box.sh("touch $DIR/lustre/late");
  }

  @Test
  @Tag("system")
  void afterARestoreTheOldEventIsIgnoredAndANewOneIsNot() {
    String old = node.evict();
    assertThat(node.command("restore").succeeds().out())
        .contains("Azure still lists Preempt " + old);
    Witness again = node.watch("lustre");
    node.agent().crash();
    node.startAgent();
    node.azure.awaitPolls(10);
    assertThat(again.isGone()).isFalse();
    node.evict();
    assertThat(again.isGone()).isTrue();
  }

  @Test
  @Tag("system")
  void aReleaseByHandSweepsOnlyWhenAsked() {
    node.withRareDeviceNumber();
    Program hidden = Hold.HIDDEN_FROM_PROC.start(node);
    assertThat(node.command("release --timeout 10s").says("outcome held").status()).isEqualTo(1);
    assertThat(hidden.isRunning()).isTrue();
    node.command("release --sweep").succeeds();
    assertThat(node.isReleased()).isTrue();
  }

  @Test
  @Tag("system")
  void aReleaseOutlivesTheShellThatStartedItFromTheMount() {
    node.box
        .start(
            "cd $DIR/lustre; trap 'kill -HUP $!; exit' TERM; "
                + node.commandLine("release")
                + " & wait")
        .status();
    Await.until(node::isReleased);
  }

  @Test
  void aReleaseThatWritesToTheMountIsNotItsLastHolder() {
    node.box
        .start(
            "exec 3<$DIR/lustre/job/data; exec "
                + node.commandLine("release")
                + " >$DIR/lustre/log")
        .says("closing")
        .succeeds();
    assertThat(node.isReleased()).isTrue();
  }

  @Test
  void atShutdownABrokenSettingsFileDoesNotStopTheRelease() {
    node.set("grase", "1s");
    assertThat(node.command("release").status()).isEqualTo(2);
    assertThat(node.command("release --shutdown --dry-rnu").status()).isEqualTo(2);
    assertThat(node.isReleased()).isFalse();
    node.command("release --shutdown").succeeds().says("going on without");
    assertThat(node.isReleased()).isTrue();
  }

  @Test
  void statusTellsWhatTheAgentHasSeenAndDone() {
    assertThat(node.command("status").says("not running").status()).isEqualTo(1);
    node.startAgent().says("guarding");
    assertThat(node.command("status").succeeds().out())
        .contains(FakeAzure.VM, node.box.path("lustre") + " (tmpfs, lustrefs)");
    String event = node.evict();
    JsonNode status = node.command("status --json").succeeds().json();
    assertThat(status.at("/events/0/id").asText()).isEqualTo(event);
    assertThat(status.at("/events/0/acknowledged").asBoolean()).isTrue();
    assertThat(status.at("/release/outcome").asText()).isEqualTo("released");
  }

  @Test
  void everyProblemIsToldAtOnce() {
    node.set("grace", "soon")
        .set("pol-interval", "1s")
        .set("report-dir", node.box.path("lustre/reports"));
    Program refused = node.command("run --dry-rn --acknowledge=maybe --vm-name");
    assertThat(refused.status()).isEqualTo(2);
    assertThat(refused.err())
        .contains(
            "agent.conf:6: grace: \"soon\"",
            "agent.conf:7: unknown setting \"pol-interval\"; did you mean poll-interval?",
            "agent.conf:8: report-dir: "
                + node.box.path("lustre/reports")
                + " is on a guarded file system",
            "unknown flag --dry-rn; did you mean --dry-run?",
            "--acknowledge: \"maybe\"",
            "--vm-name: needs a value")
        .hasLineCount(6);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/", "/usr/..", "$DIR/link", "$DIR/bind"})
  void theRootFileSystemIsRefusedByAnyName(String path) {
    node.box.sh("ln -s / $DIR/link; mkdir $DIR/bind; mount -n --bind /usr/bin $DIR/bind");
    assertThat(node.command("run --mount " + path).says("is the root file system").status())
        .isEqualTo(2);
  }

  @Test
  @Tag("system")
  void theSimulatorDrivesTheAgent() {
    String launcher = node.launcher();
    Program simulator =
        node.box
            .start("exec " + launcher + " simulate --port 0 --event freeze --after 100ms")
            .says("raised Freeze")
            .matches("127.0.0.1:\\d+");
    String port = simulator.err().replaceFirst("(?s).*127.0.0.1:(\\d+).*", "$1");
    node.set("endpoint", "http://127.0.0.1:" + port)
        .launchAgent("")
        .says("nothing is released for it");
    String event = node.box.sh(launcher + " simulate --raise Terminate --port " + port).strip();
    simulator.says("Terminate " + event + " was approved");
    assertThat(node.isReleased()).isTrue();
  }

  @Test
  void withoutNamespacesTheDemoSaysWhatItNeeds() {
    node.box.write(
        "bin/unshare", "#!/bin/sh\necho 'unshare failed: Operation not permitted'; exit 1\n");
    Program demo = node.box.start("PATH=$DIR/bin:$PATH " + node.launcher() + " demo");
    assertThat(demo.says("needs private namespaces").status()).isEqualTo(1);
  }
}
