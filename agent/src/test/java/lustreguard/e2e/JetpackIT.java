package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import lustreguard.testing.Await;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.FakeAzure;
import lustreguard.testing.FakeJetpack;
import lustreguard.testing.Hold;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** jetpack runs a hook script for each event, and takes its success for an approval. */
@EndToEnd
class JetpackIT {
  private static final String HOOK = "jetpack/scripts/onPreempt.sh";

  @AutoClose final Node node = new Node();

  @BeforeEach
  void installJetpack() {
    FakeJetpack.install(node, true);
  }

  private Program callHook() {
    return callHook("Preempt");
  }

  private Program callHook(String type) {
    return node.box.start(
        "exec env -i PATH=/usr/bin:/bin DIR=$DIR $DIR/jetpack/scripts/on" + type + ".sh");
  }

  @Test
  void theAgentReleasesOnItsOwnPollButAcknowledgesAfterTheHook() {
    node.startAgent();
    assertThat(node.box.sh("ls $DIR/jetpack/scripts").lines())
        .containsExactly("onPreempt.sh", "onReboot.sh", "onRedeploy.sh", "onTerminate.sh");
    String event = node.azure.publish("Preempt");
    node.agent().says("waiting for jetpack's hook");
    assertThat(node.isReleased()).isTrue();
    node.assertNotAcknowledged();
    callHook().succeeds();
    node.assertAcknowledged(event);
  }

  @Test
  @Tag("system")
  void theHookReturnsOnlyOnceTheReleaseIsProved() {
    Program system = node.job(Hold.hidden(""));
    node.startAgent();
    node.azure.publish("Preempt");
    Program hook = callHook();
    node.agent().says("outcome held");
    assertThat(hook.isRunning()).isTrue();
    system.crash();
    hook.succeeds();
  }

  @Test
  void theHookRefusesAnotherVmsEventWhateverIsAppendedToIt() {
    Program job = Hold.OPEN_FILE.start(node);
    node.startAgent();
    node.azure.publish("Preempt", 30, List.of("other_7"));
    node.box.sh("echo 'echo ran >>$DIR/theirs; exit 0' >>$DIR/" + HOOK);
    assertThat(callHook().status()).isEqualTo(1);
    assertThat(node.box.read("theirs")).isEqualTo("ran\n");
    node.assertUntouched(job);
  }

  @Test
  @Tag("system")
  void theHookRefusesASharedEvent() {
    node.startAgent();
    node.azure.publish("Preempt", 30, List.of(FakeAzure.VM, "other_7"));
    assertThat(callHook().status()).isEqualTo(1);
    assertThat(node.isReleased()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"KILL", "STOP"})
  @Tag("system")
  void withTheAgentDeadOrHungTheHookReleasesWithTheAgentsSettings(String signal) {
    Hold.OPEN_FILE.start(node);
    node.set("report-dir", node.box.path("it's here")).startAgent().signal(signal);
    node.box.write("agent.conf", "broken since");
    String event = node.azure.publish("Preempt");
    callHook().succeeds();
    assertThat(node.isReleased()).isTrue();
    assertThat(node.box.exists("it's here/" + FakeAzure.VM + "-" + event + ".json")).isTrue();
    assertThat(node.azure.approvals).isEmpty();
  }

  @Test
  @Tag("system")
  void anotherProjectsHookRunsOnceAndBesideTheRelease() {
    String theirs =
        "#!/bin/sh\necho \"ran$LUSTRE_GUARD_SETTINGS\" >>$DIR/theirs\nuntil [ -e $DIR/finish ]; do sleep 0.05; done\n";
    node.box.write(HOOK, theirs);
    node.startAgent();
    node.box.write(HOOK, theirs);
    node.agent().says("repaired");
    Program system = node.job(Hold.hidden(""));
    String event = node.azure.publish("Preempt");
    Program hook = callHook();
    Await.until(() -> node.box.exists("theirs"));
    system.crash();
    hook.says("waiting for other projects' hooks");
    node.assertNotAcknowledged();
    node.box.write("finish", "");
    hook.succeeds();
    node.assertAcknowledged(event);
    assertThat(node.box.read("theirs")).isEqualTo("ran\n");

    node.agent().crash();
    node.command("hook --remove").succeeds();
    assertThat(node.box.read(HOOK)).isEqualTo(theirs);
    assertThat(node.box.exists("jetpack/scripts/onTerminate.sh")).isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Tag("system")
  void aHookThatComesLateSavesToTheFileSystemUndisturbed(boolean withTheAgentDead) {
    Program job = Hold.OPEN_FILE.start(node);
    node.set("grace-preempt", "10m").startAgent();
    // After the agent's last look at the script.
    node.box.write(
        HOOK,
        """
        #!/bin/sh -e
        exec 3>$DIR/lustre/logs; echo saving
        until [ -e $DIR/finish ]; do sleep 0.05; done
        mkdir $DIR/lustre/saved; touch $DIR/done
        """);
    if (withTheAgentDead) {
      node.agent().says("repaired").crash();
    }
    node.azure.publish("Preempt", 600, List.of(FakeAzure.VM));
    if (!withTheAgentDead) {
      node.agent().says("the grace period is for them too");
    }
    Program hook = callHook().says("saving");
    Await.until(() -> !job.isRunning(), node::journal);
    node.azure.awaitPolls(10);
    node.box.write("finish", "");
    hook.succeeds();
    assertThat(node.box.exists("done")).as(hook.toString()).isTrue();
    assertThat(node.isReleased()).isTrue();
  }

  @Test
  @Tag("system")
  void aHookThatHoldsItAndNeverEndsIsKilledWithTheGracePeriod() {
    node.box.write(HOOK, "#!/bin/sh\ncd $DIR/lustre; echo holding; exec sleep 600\n");
    node.startAgent();
    Program hook = callHook().says("holding");
    String event = node.azure.publish("Preempt");
    node.assertAcknowledged(event);
    hook.says("another project's hook exited " + Node.KILLED).succeeds();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Tag("system")
  void whatAHookUnmountsBeforeTheAgentKnowsOfTheEventIsSealed(boolean withTheAgentDead) {
    node.withRareDeviceNumber().box.write("jetpack/scripts/onReboot.sh", "umount -n $DIR/lustre\n");
    node.startAgent();
    if (withTheAgentDead) {
      Await.until(() -> node.box.read("state/guarded.json").contains("lustre"));
      node.agent().crash();
    }
    node.azure.publish("Reboot");
    callHook("Reboot").succeeds();
    awaitSeal();
  }

  @Test
  @Tag("system")
  void aSealComesBackUntilRestoreIsRun() {
    node.box.write(HOOK, "#!/bin/sh\ntrue\n");
    node.startAgent();
    String event = node.azure.publish("Preempt");
    callHook().succeeds();
    node.assertAcknowledged(event);
    node.box.sh("umount -n $DIR/lustre");
    awaitSeal();
    node.azure.withdraw(event);
    node.agent().says("no longer listed");
    node.box.sh("umount -n $DIR/lustre");
    awaitSeal();

    node.command("restore").succeeds();
    node.box.sh("umount -n $DIR/lustre");
    node.azure.awaitPolls(20);
    assertThat(node.box.sh("cat /proc/self/mounts")).doesNotContain(node.box.path("lustre"));
  }

  @Test
  @Tag("system")
  void aHookThatUnmountsUntilNothingIsMountedEnds() {
    node.box.write(
        HOOK,
        """
        #!/bin/sh
        until [ -e $DIR/go ]; do sleep 0.05; done
        while mountpoint -q $DIR/lustre; do umount -n $DIR/lustre; sleep 1.5; done
        """);
    node.startAgent();
    node.azure.publish("Preempt", 600, List.of(FakeAzure.VM));
    Program hook = callHook().says("waiting for other projects' hooks");
    node.box.write("go", "");
    hook.succeeds();
    awaitSeal();
  }

  private void awaitSeal() {
    Await.until(
        () -> node.box.sh("cat /proc/self/mounts").contains("lustre-guard-seal"), node::journal);
    node.assertSealed("lustre");
  }

  @Test
  void aRebootIsReleasedOnlyWhenJetpackIsAboutToApproveIt() {
    Program job = Hold.OPEN_FILE.start(node);
    node.startAgent();
    node.azure.publish("Reboot", 900, List.of(FakeAzure.VM));
    node.agent().says("nothing is released for it until jetpack");
    node.assertUntouched(job);
    callHook("Reboot").succeeds();
    assertThat(node.isReleased()).isTrue();
    node.assertNotAcknowledged();
  }

  @Test
  void aJetpackThatDoesNotWatchGetsNoHooksButTheReport() {
    FakeJetpack.install(node, false);
    String event = node.evict();
    assertThat(node.box.exists(HOOK)).isFalse();
    assertThat(node.box.read("jetpack/calls"))
        .containsPattern(
            "(?m)^log lustre-guard: Preempt "
                + event
                + " on demo-hpc-7: outcome released .* --level info --priority medium$");
  }

  @Test
  @Tag("system")
  void theAgentAcknowledgesInTheEndIfJetpackNeverCalls() {
    node.evict();
    assertThat(node.journal()).contains("waiting for jetpack's hook");
  }

  @Test
  @Tag("system")
  void theHookGivesUpOnAReleaseThatIsNeverProved() {
    node.job(Hold.hidden(""));
    node.startAgent();
    node.azure.publish("Preempt");
    assertThat(callHook().says("not proved in time").status()).isEqualTo(1);
    node.assertNotAcknowledged();
  }
}
