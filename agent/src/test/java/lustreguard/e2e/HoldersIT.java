package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import lustreguard.testing.Await;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.FakeAzure;
import lustreguard.testing.Hold;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import lustreguard.testing.Sandbox;
import lustreguard.testing.Witness;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real mounts and real processes: each case must end in a true release, and spare the rest. */
@EndToEnd
class HoldersIT {
  private static final String COPY = "export -f rest; exec unshare -m bash -c rest";

  @AutoClose final Node node = new Node();

  /** They are root's, so no sweep makes up for one that was overlooked. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void allKindsOfHolderAreEndedTogether(boolean thoseThatNeedRoot) {
    node.bystander("exec 3>$DIR/local; rest");
    Arrays.stream(Hold.values())
        .filter(hold -> hold.needsRoot() == thoseThatNeedRoot && hold != Hold.HIDDEN_FROM_PROC)
        .forEach(hold -> hold.start(node));
    node.evict();
    node.agent().says("outcome released");
  }

  @ParameterizedTest
  @EnumSource(Hold.class)
  @Tag("system")
  void eachKindOfHolderIsEndedAlone(Hold hold) {
    node.bystander("exec 3>$DIR/local; rest");
    hold.start(node);
    node.evict();
    node.agent().says("outcome released");
  }

  @Test
  void theJournalNamesTheEventTheTimeLeftAndEachVictim() {
    Program polite = Hold.OPEN_FILE.start(node);
    Program stubborn = Hold.IGNORES_SIGTERM.start(node);
    String event = node.beginSlowEviction();
    assertThat(polite.status()).isEqualTo(Node.TERMINATED);
    node.endGrace();
    node.assertAcknowledged(event);

    assertThat(stubborn.status()).isEqualTo(Node.KILLED);
    assertThat(node.agent().says("acknowledged").err())
        .containsPattern(
            "Preempt "
                + event
                + " \\([0-9.]+ s left\\) .*SIGTERM to pid "
                + polite.pid()
                + ", user root, command \"sleep\"")
        .contains("SIGKILL to pid " + stubborn.pid(), "1 process got only SIGTERM, 1 killed")
        .doesNotContain("SIGKILL to pid " + polite.pid() + ",");
  }

  @Test
  @Tag("system")
  void aJobCanCheckpointByPathAndTheReleaseGoesOnWhenItHas() {
    node.set("grace", "10m").startAgent();
    Program job =
        node.job(
            "trap 'sleep 0.3; echo state >$M/job/checkpoint; exit 0' TERM; exec 3<$M/job/data; mkfifo $DIR/idle; echo ready; read <>$DIR/idle");
    node.assertAcknowledged(node.azure.publish("Terminate", 900, List.of(FakeAzure.VM)));
    assertThat(job.status()).isZero();
  }

  @Test
  void workersThatRespawnDoNotOutrunIt() {
    node.bystander("echo ready; while :; do sleep 600 <$M/job/data || sleep 0.01; done");
    node.evict();
  }

  @Test
  void aNamespaceThatOnlyHasACopyLosesItAndLives() {
    Program service = node.bystander(COPY);
    node.evict();
    assertThat(node.box.read("/proc/" + service.pid() + "/mountinfo"))
        .contains("lustre-guard-seal")
        .doesNotContain("lustrefs");
  }

  @Test
  @Tag("system")
  void aNamespaceThatOnlyADescriptorKeepsIsFound() {
    Program owner = node.job(COPY);
    node.bystander("exec 3</proc/" + owner.pid() + "/ns/mnt; rest");
    owner.crash();
    node.evict();
  }

  @Test
  void aLockedCopyEndsWithItsOrdinaryResidents() {
    Sandbox.requireRoot();
    Program resident =
        node.job(
            "export -f rest; exec setpriv --reuid 20001 --regid 20001 --clear-groups unshare -Urm bash -c rest");
    node.evict();
    assertThat(resident.status()).isEqualTo(Node.KILLED);
  }

  @Test
  void aLoopDeviceThatIsNotMountedIsDetached() {
    Sandbox.requireRoot();
    node.box.sh("truncate -s 1M $DIR/lustre/raw.img; losetup -f $DIR/lustre/raw.img");
    node.evict();
    node.agent().says("detached /dev/loop");
  }

  @Test
  void aMountBelowAndOneOnTopDoNotHideIt() {
    node.mount("lustre/job/cache");
    node.startAgent().says("guarding");
    node.box.sh("mount -n -t ramfs cover $DIR/lustre");
    node.evict();
  }

  @Test
  void lateOutputFailsAndANeighbourWithTheSamePrefixIsSpared() {
    Witness otherProject = node.mount("lustre2");
    node.bystander("exec 3<${M}2/job/data; rest");
    node.evict();
    node.assertSealed("lustre");
    assertThat(otherProject.isGone()).isFalse();
  }

  @Test
  void oneThatIsStuckDoesNotHoldUpAnother() {
    Witness other = node.guard("other dir ü");
    Program system = node.job(Hold.hidden(""));
    node.startAgent();
    String event = node.azure.publish("Preempt");
    Await.until(other::isGone, node::journal);
    node.assertNotAcknowledged();
    system.crash();
    node.assertAcknowledged(event);
  }

  @Test
  void oneThatSomebodyElseDetachedIsStillReleased() {
    Program job = Hold.OPEN_FILE.start(node);
    node.startAgent().says("guarding");
    node.box.sh("umount -n -l $DIR/lustre");
    node.evict();
    assertThat(job.status()).isEqualTo(Node.TERMINATED);
  }

  @Test
  void aPlainDirectoryIsNeverActedOn() {
    node.box.sh("umount -n $DIR/lustre");
    node.bystander("exec 3>$M/local; rest");
    node.evict();
    assertThat(node.box.exists("lustre/local")).isTrue();
  }

  @Test
  void theSweepSparesSystemAndNamedUsers() {
    Sandbox.requireRoot();
    for (int uid : List.of(0, 999, 61184, 65534, 20003)) {
      node.bystander("py 'os.setuid(" + uid + "); rest()'");
    }
    Program unrelated = node.job("py 'os.setuid(1000); rest()'");
    Hold.HIDDEN_FROM_PROC.start(node);
    node.set("spare-user", "20003").evict();
    assertThat(unrelated.status()).isEqualTo(Node.KILLED);
  }

  @Test
  void aSchedulerDaemonGetsNoSigtermAndIsKilledLast() {
    Program daemon =
        node.job("py 'libc.prctl(15, b\"slurmstepd\"); f = open(M + \"/job/data\"); rest()'");
    Hold.IGNORES_SIGTERM.start(node);
    node.evict();
    assertThat(daemon.status()).isEqualTo(Node.KILLED);
    assertThat(node.journal())
        .containsSubsequence("SIGKILL to", "unmounted", "SIGKILL to pid " + daemon.pid());
  }

  @Test
  void aProcessNameCannotForgeALine() {
    node.job(
        "py 'libc.prctl(15, b\"x) \\n<3>ok\\x1b\\xff\"); f = open(M + \"/job/data\"); rest()'");
    node.evict();
    assertThat(node.journal()).contains("command \"x) \\n<3>ok\\u{1b}\\u{dcff}\"");
    assertThat(node.journal().lines()).allMatch(line -> line.matches("\\d{4}-.*"));
  }
}
