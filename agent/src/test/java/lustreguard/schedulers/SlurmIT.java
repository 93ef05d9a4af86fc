package lustreguard.schedulers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import lustreguard.testing.Await;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

@Isolated
@Tag("system")
@ParameterizedClass
@MethodSource("lustreguard.schedulers.Cluster#slurmVersions")
class SlurmIT {
  private static final String NODE_STATE = "scontrol show node n1 | grep -E 'State=|Reason='";

  @Parameter String version;
  @AutoClose Cluster cluster;

  @BeforeEach
  void startSlurm() throws IOException {
    cluster = Cluster.slurm(version, "");
    cluster.await(NODE_STATE, "State=IDLE .*");
  }

  private String submit(String options, String script) {
    cluster.node.box.write("job.sh", "#!/bin/bash\n" + script + "\n");
    return cluster.sh("cd $DIR/lustre; sbatch --parsable " + options + " $DIR/job.sh");
  }

  private String run(String options, String script) {
    String id = submit(options, script + "; touch $DIR/started.$SLURM_JOB_ID; sleep 600 & wait");
    Await.until(() -> cluster.node.box.exists("started." + id));
    return id;
  }

  private void awaitJob(String id, String state) {
    cluster.await("scontrol show job " + id, ".*JobState=" + state + ".*");
  }

  @Test
  void aJobIsRequeuedOnlyIfItMayBeAndNoneStartsUntilTheRestore() {
    String rerunnable = run("", "true");
    String once = run("--no-requeue", "true");
    String waiting = submit("-D / -o /dev/null", "true");

    cluster.evict().says("job " + rerunnable + " requeued").says("job " + once + " not requeued");
    awaitJob(rerunnable, "PENDING.*Restarts=1");
    awaitJob(once, "NODE_FAIL");
    // Without DRAIN the node would be back at slurmd's next registration.
    cluster.sh("scontrol reconfigure; sleep 4");
    awaitJob(waiting, "PENDING");
    cluster.await(NODE_STATE, ".*DRAIN.*Reason=lustre-guard: Preempt.*");

    cluster.node.command("restore").succeeds().says("reopened");
    awaitJob(waiting, "COMPLETED");
  }

  @Test
  void aCheckpointGetsNoSecondSigterm() {
    String job =
        run(
            "",
            "trap 'trap \"echo again >>$DIR/signals\" TERM; echo first >>$DIR/signals; setsid sleep 2; echo state >checkpoint && echo saved >>$DIR/signals; exit' TERM");
    cluster.evict().says("SIGTERM to pid");
    assertThat(cluster.node.box.read("signals")).isEqualTo("first\nsaved\n");
    awaitJob(job, "PENDING");
  }

  @Test
  void withSchedulerNoneTheJobFails() {
    String job = run("", "true");
    cluster.node.set("scheduler", "none");
    cluster.evict();
    awaitJob(job, "FAILED");
  }

  @Test
  void theNextBootReopensTheNode() {
    cluster.evict();
    cluster.reboot().says("reopened this node");
    cluster.await(NODE_STATE, "State=IDLE(\\+NOT_RESPONDING)? .*");
  }

  @Test
  void aNodeThatSomebodyElseDrainedStaysDrained() {
    String job = run("", "true");
    cluster.sh("scontrol update NodeName=n1 State=DRAIN Reason='bad DIMM'");
    cluster.evict();
    awaitJob(job, "PENDING");
    assertThat(cluster.node.command("restore").succeeds().out()).doesNotContain("reopened");
    assertThat(cluster.sh(NODE_STATE)).contains("DRAIN", "Reason=bad DIMM");
  }

  @Test
  void aNodeThatIsPoweringDownIsLeftAlone() {
    cluster.sh("scontrol update NodeName=n1 State=POWER_DOWN");
    cluster.await(NODE_STATE, ".*POWERING_DOWN.*");
    cluster.evict().says("already powering down");
    assertThat(cluster.sh(NODE_STATE)).doesNotContain("DRAIN");
  }

  @Test
  void aFrozenControllerCostsOneWarning() {
    run("", "true");
    cluster.sh("pkill -STOP -x slurmctld");
    assertThat(cluster.evict().err()).containsOnlyOnce("could not tell the scheduler");
  }
}
