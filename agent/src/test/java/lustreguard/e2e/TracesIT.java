package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import lustreguard.testing.Await;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.FakeAzure;
import lustreguard.testing.Fixtures;
import lustreguard.testing.Fuse;
import lustreguard.testing.Hold;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import lustreguard.testing.Require;
import lustreguard.testing.Sandbox;
import mockwebserver3.MockWebServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Every way to go leaves a trace in report-dir, and report reads it. */
@EndToEnd
class TracesIT {
  @AutoClose final Node node = new Node();

  @BeforeEach
  void reportToAFolder() {
    node.set("report-dir", node.box.path("reports"));
  }

  private Program report(String flags) {
    Program report = node.box.start(node.launcher() + " report $DIR/reports " + flags);
    assertThat(report.status()).as(report::toString).isLessThan(2);
    return report;
  }

  private JsonNode summary() {
    return Fixtures.json(report("--json").out());
  }

  private void awaitNote(String text) {
    Await.until(
        () -> node.box.sh("cat $DIR/reports/nodes/* 2>&1 || :").contains(text), node::journal);
  }

  @Test
  void aVmThatDiesInTheGraceLeavesItsReleaseAndItsJobsFiles() {
    node.job(
        "trap '' TERM; exec 3>$M/job/result.nc 4<$M/job/data 5>$DIR/local.log; SLURM_JOB_ID=4711 rest");
    node.beginSlowEviction();
    awaitNote("result.nc");
    // On a busy machine the first note may go out before the process's environment has been read.
    awaitNote("\"4711\"");
    node.agent().crash();

    assertThat(report("--job 4711").out())
        .contains(
            "Trouble: job 4711 lost 1 node to Preempt",
            FakeAzure.VM,
            "never released",
            "job/result.nc")
        .doesNotContain("job/data", "local.log");
    assertThat(
            node.box.sh(
                    "ls $DIR/reports; find $DIR/reports $DIR/state -type f -perm -o=r -exec cat {} +")
                + node.journal())
        .startsWith("nodes")
        .doesNotContain("result.nc");
  }

  @Test
  void anOwnerReadsTheirOwnPathsAndNobodyElses() {
    Sandbox.requireRoot();
    for (String uid : List.of("20001", "20002")) {
      node.job("py 'os.setuid(%s); f = open(M + \"/job/of-%1$s\", \"w\"); rest()'".formatted(uid));
    }
    node.evict();
    awaitNote("of-20002");
    node.box.sh(
        "cp -rL $(dirname %s)/.. $DIR/agent; chmod -R a+rX $DIR/agent"
            .formatted(Sandbox.word(Sandbox.LAUNCHER)));
    String asOwner = Node.AS_USER + "$DIR/agent/bin/lustre-guard report $DIR/reports --files";

    assertThat(node.box.start(asOwner + " --user 20002").says("Ask an administrator").status())
        .isEqualTo(1);
    Program all = node.box.start(asOwner);
    assertThat(all.succeeds().out()).isEqualTo(node.box.path("lustre/job/of-20001") + "\n");
    assertThat(all.err()).contains("Other users' files");
    assertThat(node.box.sh(Node.AS_USER + "grep -rs of-20002 $DIR/reports || :")).isEmpty();
  }

  @Test
  void withNoFolderGivenItReadsTheNodesOwn() {
    node.evict();
    assertThat(node.command("report").succeeds().out()).startsWith("Clean: 1 node went");
  }

  @Test
  @Tag("system")
  void aFileThatIsOpenedDuringTheGraceIsListedToo() {
    node.job(
        "trap 'exec 3>>$M/job/checkpoint.part' TERM; cd $M; echo ready; while :; do (trap '' TERM; sleep 0.05) || :; done");
    String event = node.beginSlowEviction();
    awaitNote("checkpoint.part");
    node.endGrace();
    node.assertAcknowledged(event);

    awaitNote("checkpoint.part");
    assertThat(node.record(event).toString()).doesNotContain("checkpoint.part");
    assertThat(node.record(event).at("/notice/givenMs").asLong()).isBetween(1L, 110_000L);
    assertThat(summary().path("releases").asInt()).isEqualTo(1);
  }

  @Test
  @Tag("system")
  void onlyAnAgentThatDiesUnannouncedHasVanished() {
    node.startAgent();
    awaitNote("\"stopped\":false");
    assertThat(summary().path("running").asInt()).isEqualTo(1);

    node.agent().crash();
    assertThat(summary().path("vanished").findValuesAsText("vmName")).containsExactly(FakeAzure.VM);

    node.box.sh("sed -i s/stopped/earlier/ $DIR/reports/nodes/*");
    node.startAgent();
    awaitNote("\"stopped\":false");
    node.agent().signal("TERM");
    node.agent().status();
    assertThat(report("").succeeds().out()).contains("stopped or removed on 1 node");
  }

  @Test
  @Tag("system")
  void aShutdownLeavesOneRecordAndPostsNothing() throws IOException {
    try (MockWebServer webhook = new MockWebServer()) {
      webhook.start(InetAddress.getLoopbackAddress(), 0);
      Hold.OPEN_FILE.start(node);
      node.set("webhook", "http://127.0.0.1:" + webhook.getPort())
          .command("release --shutdown")
          .succeeds();
      assertThat(webhook.getRequestCount()).isZero();
    }

    JsonNode record = Fixtures.json(node.box.sh("cat $DIR/reports/*.json"));
    assertThat(record.at("/node/vmName").asText()).isEqualTo(FakeAzure.VM);
    assertThat(summary().path("causes")).hasToString("{\"Shutdown\":1}");
  }

  @Test
  @Tag("system")
  void theShutdownAfterAnEvictionIsNoSecondDeparture() {
    String event = node.withRareDeviceNumber().evict();
    Await.until(
        () -> node.box.read("state/events.json").contains(event + " released"), node::journal);
    node.command("release --shutdown").succeeds();
    node.agent().crash();

    assertThat(report("").succeeds().out()).startsWith("Clean: 1 node went, and was released.");
  }

  @Test
  @Tag("system")
  void aDeadReportDirDelaysNeitherTheReleaseNorTheEnd() {
    Fuse fuse = new Fuse(node);
    fuse.hang(fuse.share("share"));
    node.withRareDeviceNumber().set("report-dir", node.box.path("share/reports"));
    Hold.OPEN_FILE.start(node);

    node.evict();
    node.agent().signal("TERM");

    assertThat(node.agent().status()).isEqualTo(Node.TERMINATED);
    assertThat(node.command("release --shutdown").succeeds().err())
        .contains("could not report to", "no answer in time");
  }

  @Test
  @Tag("system")
  void aReportDirOnTheFileSystemThatIsBeingReleasedIsLeftAlone() {
    String point = node.job("cd $M; echo $M; rest").out().lines().findFirst().orElseThrow();
    Program release = node.set("report-dir", point + "/reports").command("release --shutdown");

    assertThat(release.succeeds().err()).contains("is on a guarded file system");
    assertThat(node.isReleased()).isTrue();
  }

  @Test
  @Tag("system")
  void onAShareThatSquashesRootThePathsAreStillKeptFromUsers() {
    new Fuse(node);
    Require.command("bindfs");
    node.box.sh("mkdir -m 1777 $DIR/export; mkdir $DIR/reports");
    node.box.start(
        "exec bindfs -f --create-for-user=65534 --create-for-group=65534 --chown-deny $DIR/export $DIR/reports");
    Await.until(() -> node.mounts().contains(node.box.path("reports")));
    node.job("exec 3>$M/job/result.nc; SLURM_JOB_ID=4711 rest");

    node.record(node.evict());
    awaitNote("result.nc");

    assertThat(node.box.sh(Node.AS_USER + "cat $DIR/reports/*.json $DIR/reports/nodes/* 2>&1 || :"))
        .contains("released", "Permission denied")
        .doesNotContain("result.nc");
  }

  @Test
  @Tag("system")
  void aShareThatIgnoresModesGetsNoPaths() {
    new Fuse(node);
    Require.command("bindfs");
    node.box.sh("mkdir $DIR/export $DIR/reports");
    node.box.start("exec bindfs -f --perms=a+rD $DIR/export $DIR/reports");
    Await.until(() -> node.mounts().contains(node.box.path("reports")));
    node.job("exec 3>$M/job/result.nc; rest");

    node.record(node.evict());

    node.agent().says("would let others read it");
    assertThat(node.box.sh("grep -r result.nc $DIR/export || :")).isEmpty();
  }
}
