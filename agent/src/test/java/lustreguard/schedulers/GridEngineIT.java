package lustreguard.schedulers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import lustreguard.testing.Await;
import lustreguard.testing.Fixtures;
import lustreguard.testing.Program;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated
@Tag("system")
class GridEngineIT {
  private static final String DISABLED = "qselect -qs d 2>/dev/null";

  private static final String SLOTS =
      "qconf -sq all.q | grep ^slots; qconf -sq other.q | grep ^slots";

  @AutoClose Cluster cluster;

  @BeforeEach
  void startGridEngine() throws IOException {
    cluster = Cluster.gridEngine(3);
  }

  private String submit(String options) {
    cluster.node.box.write(
        "job.sh",
        "#!/bin/sh\ntouch " + cluster.node.box.path("started") + ".$JOB_ID\nexec sleep 600\n");
    return cluster
        .sh("cd $DIR/lustre; qsub -terse -cwd -q all.q " + options + " $DIR/job.sh")
        .replaceFirst("\\..*", "");
  }

  private String run(String options) {
    String id = submit(options);
    Await.until(() -> cluster.node.box.exists("started." + id));
    awaitJob(id, "r");
    return id;
  }

  private void awaitJob(String id, String state) {
    cluster.await("qstat | awk '$1 == " + id + " { print $5 }'", state);
  }

  @Test
  void aJobIsRequeuedOnlyIfItMayBeAndNoneStartsUntilTheRestore() {
    String rerunnable = run("-r y");
    String task = run("-r y -t 3-3");
    String once = run("-r n");
    String waiting = submit("");
    cluster.sh("qmod -d other.q@n1");

    cluster
        .evict()
        .says("job " + rerunnable + " requeued")
        .says("job " + task + ".3 requeued")
        .says("job " + once + " not requeued");
    awaitJob(rerunnable, "Rq");
    awaitJob(once, "");
    cluster.sh("sleep 3");
    awaitJob(waiting, "qw");

    cluster.node.command("restore").succeeds().says("reopened");
    awaitJob(rerunnable, "R[rt]");
    assertThat(cluster.sh(DISABLED)).isEqualTo("other.q@n1");
  }

  @Test
  void theNodeStaysClosedWhenTheAutoscalerEnablesItsQueues() {
    cluster.sh("qconf -mattr queue slots 2 all.q@n1");
    String before = cluster.sh(SLOTS);
    String job = run("-r y -N 'fore&cast'");
    Program agent = cluster.evict();
    cluster.await(
        "qconf -sq all.q@n1 | grep ^slots; qconf -sq other.q@n1 | grep ^slots",
        "(slots +0\\s*){2}");
    assertThat(cluster.sh("qstat -j " + job))
        .containsPattern("context: .*interrupted on n1 at \\S+ by Preempt");
    assertThat(
            Fixtures.json(cluster.sh("cat $DIR/reports/*.json")).at("/scheduler/jobs/0").toString())
        .contains("\"user\":\"root\"", "\"name\":\"fore&cast\"", "\"requeued\":true");

    cluster.sh("qmod -e '*@n1'; qconf -tsm");
    agent.says("closed again");

    assertThat(cluster.sh(DISABLED)).contains("all.q@n1", "other.q@n1");
    awaitJob(job, "Rq");
    cluster.node.command("restore").succeeds();
    assertThat(cluster.sh(SLOTS)).isEqualTo(before);
    awaitJob(job, "R[rt]");
  }

  @Test
  void aJobThatHoldsNothingIsAskedAndWaitedFor() {
    cluster.node.box.write(
        "saves.sh",
        """
        #!/bin/sh
        trap 'sleep 1; echo state >lustre/checkpoint && touch saved; exit' TERM
        touch started; while :; do sleep 0.2; done
        """);
    cluster.sh("cd $DIR; qsub -cwd -r n saves.sh");
    Await.until(() -> cluster.node.box.exists("started"));
    cluster.evict();
    assertThat(cluster.node.box.exists("saved")).isTrue();
  }

  @Test
  void withSchedulerNoneTheJobFails() {
    String job = run("-r y");
    cluster.node.set("scheduler", "none");
    cluster.evict();
    cluster.await("qacct -j " + job + " 2>&1", ".*exit_status +143.*");
    awaitJob(job, "");
  }

  @Test
  void theNextBootReopensTheNode() {
    cluster.evict();
    assertThat(cluster.sh(DISABLED)).contains("all.q@n1");
    cluster.reboot().says("reopened this node");
    cluster.await(DISABLED, "");
  }
}
