package lustreguard.schedulers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import lustreguard.testing.FakeJetpack;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Against the stand-in, or with the property lustreguard.openpbs the real one. */
@Isolated
@Tag("system")
class OpenPbsIT {
  private static final String APP = SlurmCluster.APP;

  @AutoClose Cluster cluster;

  @BeforeEach
  void startOpenPbs() throws IOException {
    cluster = Cluster.openPbs();
    cluster.node.set("node-name", "n1").set("grace-preempt", "auto");
  }

  private String submit(String options, String script) {
    cluster.writeJob(script);
    return cluster.sh("qsub -j oe -o /dev/null -l select=host=n1 " + options + " $DIR/job.sh");
  }

  private String stateOf(String job) {
    return cluster.sh("qstat -f -w '" + job + "' | sed -n 's/^ *job_state = //p'");
  }

  private boolean wasRequeued(String job) {
    return cluster.recorded(job).get("requeued").asBoolean();
  }

  @Test
  void eachJobSavesAndIsBackInTheQueueByTheAcknowledgementIfItMayBe() {
    String saves =
        submit("-N saves -o $DIR/out/output", "cd $DIR/lustre; " + APP + "saves TERM; true");
    String once = submit("-r n", APP + "once TERM; true");
    String dies = submit("", "echo ready >$DIR/out/dies; sleep 600");
    String outlives =
        submit("", "cd $DIR/lustre; trap '' TERM; echo ready >$DIR/out/outlives; sleep 600");
    String task =
        submit("-J 1-2", "echo ready >$DIR/out/task$PBS_ARRAY_INDEX; sleep 600")
            .replace("[]", "[2]");
    cluster.awaitReady("saves", "once", "dies", "outlives", "task1", "task2");

    cluster.evict();

    for (String job : List.of(saves, dies, outlives, task)) {
      assertThat(stateOf(job)).as("%s%n%s", job, cluster.node.journal()).isEqualTo("Q");
      assertThat(wasRequeued(job)).as("%s%n%s", job, cluster.node.journal()).isTrue();
    }
    assertThat(wasRequeued(once)).isFalse();
    cluster.assertNotes("saves", "TERM saved");
    cluster.assertNotes("once", "TERM saved");
    assertThat(cluster.recorded(saves).toString())
        .contains("\"user\":\"root\"", "\"name\":\"saves\"", "\"fate\":\"saved\"");
    assertThat(cluster.sh("pbsnodes n1")).contains("offline", "comment = lustre-guard: Preempt");

    cluster.node.command("restore").succeeds().says("reopened");
    cluster.await("cat $DIR/out/saves", "ready TERM savedready");
    cluster.sh("pkill -f application.py");
    cluster.await("cat $DIR/out/output", ".*lustre-guard: interrupted on n1 at \\S+ by Preempt.*");
  }

  @ParameterizedTest
  @ValueSource(strings = {"requeue", "ptrace"})
  void aScriptThatTrapsAndAProgramBelowAPlainOneSaveWithout(String setting) {
    submit(
        "",
        "trap 'sleep 1.5; echo saved >>$DIR/out/trap; exit' TERM; printf 'ready ' >$DIR/out/trap; sleep 600");
    submit("-r n", APP + "once TERM; true");
    String job = submit("", APP + "plain TERM; true");
    cluster.awaitReady("trap", "once", "plain");
    cluster.node.set(setting, "false");

    cluster.evict();

    cluster.assertNotes("trap", "saved");
    cluster.assertNotes("once", "TERM saved");
    cluster.assertNotes("plain", "TERM saved");
    assertThat(wasRequeued(job)).as(cluster.node.journal()).isEqualTo(setting.equals("ptrace"));
  }

  @Test
  void aNodeThatSomebodyElseTookOfflineKeepsTheirCommentAndStaysOffline() {
    String job = submit("", "echo ready >$DIR/out/job; sleep 600");
    cluster.awaitReady("job");
    cluster.sh("pbsnodes -o -C 'bad DIMM' n1");
    cluster.evict();
    cluster.node.command("restore").succeeds();
    assertThat(stateOf(job)).isEqualTo("Q");
    assertThat(cluster.sh("pbsnodes n1")).contains("offline", "comment = bad DIMM");
  }

  @ParameterizedTest
  @ValueSource(strings = {"sleep 600", "echo Connection refused; exit 1"})
  void aServerThatIsSlowOrDownCostsOneWarningAndNoSave(String fault) {
    submit("", APP + "app TERM; true");
    cluster.awaitReady("app");
    cluster.sh("cd /opt/pbs/bin; rm pbsnodes; echo '" + fault + "' >pbsnodes; chmod +x pbsnodes");
    assertThat(cluster.evict().err()).containsOnlyOnce("could not tell the scheduler (openpbs)");
    cluster.assertNotes("app", "TERM saved");
  }

  @Test
  void itsCommandsMayLiveOnTheFileSystemThatIsBeingReleased() {
    String job = submit("", APP + "app TERM; true");
    cluster.awaitReady("app");
    cluster.sh("cd /opt/pbs; cp -a bin $DIR/lustre; mv bin kept; ln -s $DIR/lustre/bin bin");
    cluster.evict();
    cluster.await("/opt/pbs/kept/qstat -f -w " + job, ".*job_state = Q.*");
  }

  @Test
  void nothingIsDoneOnALoginNodeOrAtShutdown() {
    cluster.node.command("release --shutdown").succeeds();
    FakeJetpack.install(cluster.node, false);
    cluster.sh(
        "sed -i 's/config\\*)/\"config slurm.role\") echo login ;; &/' $DIR/jetpack/bin/jetpack");
    cluster.evict();
    assertThat(cluster.sh("pbsnodes n1")).doesNotContain("offline");
  }
}
