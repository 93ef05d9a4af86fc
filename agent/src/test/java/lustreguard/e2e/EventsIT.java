package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.FakeAzure;
import lustreguard.testing.Hold;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which events the agent acts on, when it acknowledges, and how it bears faults. */
@EndToEnd
class EventsIT {
  private static final List<String> THIS_VM = List.of(FakeAzure.VM);

  @AutoClose final Node node = new Node();

  @Test
  void harmlessEventsAreLoggedOnceAndOtherVmsNotAtAll() {
    Program job = Hold.OPEN_FILE.start(node);
    node.startAgent();
    List<String> own =
        Stream.of("Freeze", "Reboot", "Redeploy", "SpotRebalanceRecommendation", "Novelty")
            .map(node.azure::publish)
            .toList();
    String others = node.azure.publish("Preempt", 30, List.of(FakeAzure.VM + "0", "hpc-k3x9_"));
    own.forEach(node.agent()::says);
    node.assertUntouched(job);
    own.forEach(id -> assertThat(node.journal()).containsOnlyOnce(id));
    assertThat(node.journal()).doesNotContain(others);
  }

  @Test
  void anIdleAgentIsSilentAndItsStopHarmsNothing() {
    Program job = Hold.OPEN_FILE.start(node);
    Program agent = node.startAgent().says("guarding");
    node.assertUntouched(job);
    agent.signal("TERM");
    assertThat(agent.status()).isEqualTo(Node.TERMINATED);
    assertThat(agent.err()).hasLineCount(2);
    assertThat(job.isRunning()).isTrue();
    assertThat(node.isReleased()).isFalse();
  }

  @Test
  @Tag("system")
  void anEventThatHasStartedGetsNoGrace() {
    Program job = Hold.IGNORES_SIGTERM.start(node);
    String event =
        node.azure.publish("Terminate", 0, List.of(FakeAzure.VM.toUpperCase(Locale.ROOT)));
    node.set("grace", "1h").startAgent();
    node.assertAcknowledged(event);
    assertThat(job.status()).isEqualTo(Node.KILLED);
  }

  @Test
  @Tag("system")
  void aPreemptCutsATerminatesGraceShort() {
    Hold.IGNORES_SIGTERM.start(node);
    node.set("grace", "10m").startAgent();
    String terminate = node.azure.publish("Terminate", 900, THIS_VM);
    node.agent().says("SIGTERM");
    node.evict();
    node.assertAcknowledged(terminate);
  }

  @Test
  void anEventIsNotAcknowledgedForAsLongAsItNamesAnotherVmToo() {
    node.startAgent();
    String event = node.azure.publish("Terminate", 600, List.of(FakeAzure.VM, "hpc-k3x9_8"));
    node.agent().says("names other VMs too");
    assertThat(node.isReleased()).isTrue();
    node.assertNotAcknowledged();
    node.azure.rename(event, THIS_VM);
    node.assertAcknowledged(event);
  }

  @Test
  @Tag("system")
  void acknowledgingCanBeSwitchedOff() {
    node.set("acknowledge", "no").startAgent();
    node.azure.publish("Preempt");
    node.agent().says("outcome released");
    node.assertNotAcknowledged();
  }

  @Test
  void aDryRunNamesTheVictimsAndChangesNothing() {
    Program job = Hold.OPEN_FILE.start(node);
    node.box.write("hooks/before/mark", "#!/bin/sh\ntouch $DIR/ran\n");
    node.set("dry-run", "true").set("report-dir", node.box.path("reports")).startAgent();
    String event = node.azure.publish("Preempt");
    node.agent().says("pid " + job.pid()).says("nothing was changed");
    node.assertUntouched(job);
    assertThat(node.record(event + "-dry-run").path("rehearsal").asBoolean()).isTrue();
    assertThat(List.of("ran", "reports/nodes")).noneMatch(node.box::exists);
  }

  @Test
  void anOutageIsLoggedOnceAndDelaysNoLaterPoll() {
    node.startAgent();
    // The first polls of a new JVM can arrive in any order.
    node.azure.awaitPolls(5);
    for (int status : List.of(500, 429, 410, 200, -1)) {
      node.azure.pollFaults.add(new FakeAzure.Fault(status, "{\"Eve"));
    }
    node.azure.approvalFaults.addAll(
        List.of(new FakeAzure.Fault(500, ""), new FakeAzure.Fault(429, "")));
    node.evict();
    assertThat(node.journal())
        .containsOnlyOnce("cannot read scheduled events")
        .containsOnlyOnce("can be read again")
        .containsOnlyOnce("cannot acknowledge");
  }

  @Test
  void anEventSeenBeforeTheNameIsKnownIsNotLost() {
    node.azure.nameFaults.addAll(Collections.nCopies(100, new FakeAzure.Fault(500, "")));
    node.azure.publish("Preempt");
    node.startAgent();
    node.azure.pollFaults.addAll(Collections.nCopies(10_000, new FakeAzure.Fault(500, "")));
    node.agent().says("cannot read scheduled events");
    assertThat(node.isReleased()).isFalse();
    node.azure.nameFaults.clear();
    node.agent().says("outcome released");
  }

  @Test
  void aProxyIsBypassed() {
    node.startAgent(
        "JAVA_TOOL_OPTIONS='-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=9 -Dhttp.nonProxyHosts='");
    node.evict();
  }

  @Test
  void aFullDiskCostsOnlyWarnings() {
    Hold.OPEN_FILE.start(node);
    node.box.sh(
        "mkdir $DIR/state; mount -n -t tmpfs -o size=4k,noexec full $DIR/state; fallocate -l 4k $DIR/state/filler");
    node.set("report-dir", node.box.path("state"))
        .set("metrics-file", node.box.path("state/metrics.prom"));
    node.startAgent("JAVA_TOOL_OPTIONS=-Djava.io.tmpdir=$DIR/state");
    node.evict();
    assertThat(node.journal())
        .containsOnlyOnce("cannot save progress")
        .contains("could not report");
  }

  @Test
  void aRestartedAgentResumesWithoutASecondSigterm() {
    Program job = Hold.countingSigterms(node.withRareDeviceNumber());
    String event = node.beginSlowEviction();
    job.says("asked");
    node.crashDuringGrace();
    node.startAgent().says("resuming");
    node.assertUntouched(job);
    node.endGrace();
    node.assertAcknowledged(event);
    assertThat(job.out()).containsOnlyOnce("asked");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Tag("system")
  void aRestartedAgentRemembersTheMountPointsAlreadyUnmounted(boolean withOverlay) {
    node.withRareDeviceNumber();
    node.box.sh("mkdir $DIR/apps; mount -n --bind $DIR/lustre/job $DIR/apps");
    if (withOverlay) {
      Hold.OVERLAY.start(node);
    }
    Program job = Hold.IGNORES_SIGTERM.start(node);
    String event = node.beginSlowEviction();
    node.agent().says("sending SIGTERM to");
    node.crashDuringGrace();
    // As if it had died between the first unmount and its seal.
    job.crash();
    node.box.sh("umount -n -l $DIR/lustre");

    node.startAgent().says("resuming");
    node.assertAcknowledged(event);
    node.assertSealed("lustre");
    assertThat(node.command("restore --dry-run").succeeds().out())
        .contains("would mount " + node.box.path("lustre"), "would mount " + node.box.path("apps"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Tag("system")
  void unmountedIsNeverTakenForReleased(boolean stateIsLost) {
    Program system = node.withRareDeviceNumber().job(Hold.hidden(""));
    node.startAgent();
    String event = node.azure.publish("Terminate", 600, THIS_VM);
    node.agent().says("outcome held").says("something that /proc does not show").crash();
    node.box.sh(stateIsLost ? "rm -r $DIR/state" : "true");
    node.startAgent();
    node.assertNotAcknowledged();
    assertThat(system.isRunning()).isTrue();
    system.crash();
    node.assertAcknowledged(event);
  }

  @Test
  void nothingIsRemountedWhenTheEventIsWithdrawn() {
    node.azure.withdraw(node.evict());
    node.agent().says("run lustre-guard restore");
    assertThat(node.box.read("/proc/1/mountinfo")).contains("lustre-guard-seal");
  }

  @Test
  void aSecondAgentIsRefused() {
    node.startAgent();
    assertThat(node.command("run").says("another agent is running").status()).isEqualTo(1);
  }
}
