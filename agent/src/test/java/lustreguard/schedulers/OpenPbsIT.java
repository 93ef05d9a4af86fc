package lustreguard.schedulers;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import lustreguard.testing.Await;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.FakeJetpack;
import lustreguard.testing.Fixtures;
import lustreguard.testing.Node;
import lustreguard.testing.Sandbox;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Against fakes that print OpenPBS's formats: it has no Debian package. */
@EndToEnd
class OpenPbsIT {
  private static final String MOM =
      """
      while read -r job; do
        PBS_JOBID=$job.server setsid bash $DIR/pbs/job.sh $job </dev/null &
      done <>$DIR/pbs/orders
      """;

  @AutoClose final Node node = new Node();

  @BeforeEach
  void installFakes() {
    for (String command : List.of("pbsnodes", "qrerun", "qstat", "qmsg")) {
      node.box.write("pbs/bin/" + command, Fixtures.resource("schedulers/" + command + ".sh"));
    }
    node.box.write("pbs/state", "job-busy");
    node.box.sh("mkdir $DIR/pbs/sbin; cp /bin/bash $DIR/pbs/sbin/pbs_mom; mkfifo $DIR/pbs/orders");
    node.bystander("echo ready; exec $DIR/pbs/sbin/pbs_mom -c " + Sandbox.word(MOM));
    node.set("node-name", "n1");
  }

  private List<String> changes() {
    return node.box.read("pbs/changes").lines().toList();
  }

  @Test
  void theNodeGoesOfflineAndEachJobIsRerunUnforcedBeforeAnySignal() {
    node.job(
        "trap 'echo SIGTERM >>$DIR/pbs/changes; exit' TERM; cd $M; echo ready; (cd /; exec sleep 600) & wait");
    node.set("report-dir", node.box.path("reports"));
    String event = node.evict();
    assertThat(changes())
        .startsWith("pbsnodes -o -C lustre-guard: Preempt " + event + " n1")
        .endsWith("SIGTERM")
        .contains("qrerun 12.server", "qrerun 13[4].server", "qrerun 14.server")
        .hasSize(5);
    assertThat(node.journal()).contains("job 12.server requeued", "job 14.server not requeued");

    assertThat(node.record(event).at("/scheduler/jobs"))
        .map(
            job ->
                job.get("user").asText()
                    + " "
                    + job.get("name").asText()
                    + " "
                    + job.get("arrayId").asText())
        .containsExactly("modeller run-12 ", "modeller run-13 13[4].server", "modeller run-14 ");
    assertThat(node.box.read("pbs/stderr.12.server"))
        .matches("lustre-guard: interrupted on n1 at \\S+ by Preempt " + event + "\n");

    node.command("restore").succeeds().says("reopened");
    assertThat(changes()).endsWith("pbsnodes -r -C  n1");
  }

  @Test
  @Tag("system")
  void noJobWaitsForAnothersEndAndEachGetsOneSigterm() {
    int many = 40;
    node.box.write(
        "pbs/job.sh",
        """
        cd $DIR/lustre
        trap 'echo TERM >>$DIR/pbs/signals.$1' TERM
        echo $$ >$DIR/pbs/session.$1
        until [ -e $DIR/pbs/may-end ]; do read -rt 0.5 <>$DIR/pbs/silence; done
        """);
    node.box.sh(
        "cd $DIR/pbs; mkfifo silence; seq -f ', %g.server/0' 101 140 | tr -d '\\n' >more-jobs\n"
            + "{ echo 14; seq 101 140; } >orders");
    Await.until(() -> count("session.*") == many + 1);
    node.set("report-dir", node.box.path("reports"));

    String event = node.beginSlowEviction();
    Await.until(() -> count("signals.*") == many + 1, node::journal);
    node.agent().says("asking 41 holders");
    node.box.write("pbs/may-end", "");
    node.assertAcknowledged(event);

    node.agent().says("job 140.server requeued").says("job 14.server not requeued");
    assertThat(count("signals.*")).isEqualTo(many + 1);
  }

  private long count(String files) {
    return node.box.sh("cat $DIR/pbs/" + files + " 2>/dev/null || true").lines().count();
  }

  @Test
  @Tag("system")
  void aNodeThatSomebodyElseTookOfflineKeepsTheirCommentAndStaysOffline() {
    node.box.write("pbs/state", "offline,job-busy");
    node.box.write("pbs/comment", "bad DIMM");
    node.evict();
    node.command("restore").succeeds();
    assertThat(changes()).hasSize(3).allMatch(change -> change.startsWith("qrerun"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "echo 'sleep 600' >pbsnodes",
        "echo 'echo Connection refused; exit 1' >pbsnodes",
        "rm pbsnodes"
      })
  @Tag("system")
  void aSchedulerThatIsSlowDownOrMissingCostsOneWarning(String fault) {
    node.box.sh("cd $DIR/pbs/bin; " + fault);
    node.evict();
    assertThat(node.journal()).containsOnlyOnce("could not tell the scheduler (openpbs)");
  }

  @Test
  void itsCommandsMayLiveOnTheFileSystemThatIsBeingReleased() {
    node.box.sh("mv $DIR/pbs/bin $DIR/lustre/bin; ln -s $DIR/lustre/bin $DIR/pbs/bin");
    node.evict();
    assertThat(changes()).hasSize(4);
  }

  @Test
  @Tag("system")
  void nothingIsDoneOnALoginNodeOrAtShutdown() {
    node.command("release --shutdown").succeeds();
    FakeJetpack.install(node, false);
    node.box.sh(
        "sed -i 's/config\\*)/\"config slurm.role\") echo login ;; &/' $DIR/jetpack/bin/jetpack");
    node.evict();
    assertThat(changes()).isEmpty();
  }
}
