package lustreguard.schedulers;

import static lustreguard.schedulers.SlurmCluster.APP;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import lustreguard.testing.Await;
import lustreguard.testing.Program;
import lustreguard.testing.Sandbox;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What an eviction does to real Slurm's jobs. Each eviction has several, since each costs seconds.
 */
@Isolated
@Tag("system")
@ParameterizedClass
@MethodSource("lustreguard.schedulers.Cluster#slurmVersions")
class SlurmJobsIT {
  private static final String WARN_SCRIPT = "#SBATCH --signal=B:USR1@60\n";

  @Parameter String version;
  @AutoClose SlurmCluster slurm;

  private void start(int nodes) throws IOException {
    slurm = new SlurmCluster(version, "NODES=" + nodes);
  }

  @ParameterizedTest
  @ValueSource(strings = {"cgroup", "linuxproc"})
  void eachProcessGetsOneSigtermAndTimeToSave(String proctrack) throws IOException {
    slurm = new SlurmCluster(version, "PROCTRACK=" + proctrack);
    String direct = slurm.submit("", "exec " + APP + "direct TERM");
    String shellDies = slurm.submit("", APP + "child TERM; touch $DIR/out/next-command");
    String holder = slurm.submit("-D $DIR/lustre", "trap wait TERM; " + APP + "holder TERM & wait");
    String once = slurm.submit("--no-requeue", "exec " + APP + "once TERM");
    slurm.cluster.awaitReady("direct", "child", "holder", "once");

    slurm.cluster.evict();

    for (String name : List.of("direct", "child", "holder", "once")) {
      slurm.cluster.assertNotes(name, "TERM saved");
    }
    assertThat(slurm.node.box.exists("out/next-command")).isFalse();
    slurm.assertRequeuedOnce(direct, shellDies, holder);
    slurm.awaitState(once, "NODE_FAIL.*AdminComment=lustre-guard: interrupted on n1");
    assertThat(slurm.cluster.recorded(direct).get("requeued").asBoolean()).isTrue();
    assertThat(slurm.cluster.recorded(once).get("requeued").asBoolean()).isFalse();
    slurm.cluster.await("pgrep -c slurmstepd", "0");
  }

  @Test
  void stepsAndDaemonizedProcessesGetOneSigtermToo() throws IOException {
    start(1);
    String steps = slurm.submit("-n 2", "srun " + APP + "rank%t TERM");
    String wrapped = slurm.submit("", "srun bash -c '" + APP + "wrapped TERM; true'");
    slurm.submit("", "(setsid " + APP + "daemon TERM &); sleep 600");
    slurm.cluster.awaitReady("rank0", "rank1", "wrapped", "daemon");

    slurm.cluster.evict();

    for (String name : List.of("rank0", "rank1", "wrapped", "daemon")) {
      slurm.cluster.assertNotes(name, "TERM saved");
    }
    slurm.assertRequeuedOnce(steps, wrapped);
  }

  @Test
  void aWarnedJobIsRequeuedOnceHoweverItExits() throws IOException {
    start(1);
    String exitsZero = slurm.submit("", WARN_SCRIPT + "exec " + APP + "zero USR1");
    String dependant = slurm.submitDependantOf(exitsZero);
    String once = slurm.submit("--no-requeue", WARN_SCRIPT + "exec " + APP + "once USR1");
    String dependantOfOnce = slurm.submitDependantOf(once);
    String steps =
        slurm.submit("-n 2", "#SBATCH --signal=USR1@60\nsrun " + APP + "rank%t USR1; exit 3");
    String itself =
        slurm.submit(
            "",
            WARN_SCRIPT
                + "trap 'scontrol requeue $SLURM_JOB_ID' USR1; echo ready >$DIR/out/itself\n"
                + "while :; do sleep 0.2; done");
    String byVariable =
        slurm.submit("", "export LUSTRE_GUARD_SIGNAL=b:sigusr2; exec " + APP + "variable USR2");
    String unwarned = slurm.submit("", "exec " + APP + "unwarned TERM");
    slurm.cluster.awaitReady("zero", "once", "rank0", "rank1", "itself", "variable", "unwarned");

    slurm.cluster.evict();

    for (String name : List.of("zero", "once", "rank0", "rank1")) {
      slurm.cluster.assertNotes(name, "USR1 saved");
    }
    slurm.cluster.assertNotes("variable", "USR2 saved");
    slurm.cluster.assertNotes("unwarned", "TERM saved");
    slurm.assertRequeuedOnce(exitsZero, steps, itself, byVariable, unwarned);
    slurm.awaitState(once, "NODE_FAIL");
    slurm.assertStillWaits(dependant, exitsZero);
    slurm.assertStillWaits(dependantOfOnce, once);
    assertThat(slurm.cluster.recorded(itself).get("requeued").asBoolean()).isTrue();
    assertThat(slurm.cluster.recorded(exitsZero).get("warning").asText()).isEqualTo("B:USR1");
    assertThat(slurm.cluster.recorded(unwarned).get("warning").asText()).isEmpty();
  }

  @Test
  void anArraysTasksHereAreWarnedAndTheirOwnerCanFindOut() throws IOException {
    start(2);
    String name = "two\nlines, a \"quote\" and $(touch x) 7|RUNNING|é";
    // The last task to start has the array's own id.
    String array =
        slurm.submit(
            "--array=1-3 -c 8 -J " + Sandbox.word(name),
            WARN_SCRIPT + "exec " + APP + "$SLURMD_NODENAME-$SLURM_ARRAY_TASK_ID USR1");
    slurm.cluster.awaitReady("n1-1", "n1-2", "n2-3");
    slurm.cluster.sh("scontrol update JobId=" + array + "_3 AdminComment='ticket 7, \"open\"'");
    slurm.node.set("node-name", "n2");

    slurm.cluster.evict();

    slurm.cluster.assertNotes("n2-3", "USR1 saved");
    slurm.assertRequeuedOnce(array + "_3");
    assertThat(slurm.show(array + "_3"))
        .containsPattern(
            "AdminComment=ticket 7, \"open\"; lustre-guard: interrupted on n2 at 20\\S+Z by Preempt");
    assertThat(slurm.cluster.notes("n1-1")).isEqualTo("ready");
    assertThat(slurm.show(array + "_1")).contains("=RUNNING").doesNotContain("AdminComment");
    assertThat(slurm.cluster.recorded(array + "_3").get("name").asText()).isEqualTo(name);
    assertThat(slurm.cluster.recorded(array + "_3").get("user").asText()).isEqualTo("root");
  }

  @ParameterizedTest
  @ValueSource(strings = {"n1", "n2"})
  void aJobOnTwoNodesIsWarnedOnBothWhicheverHasItsScript(String evicted) throws IOException {
    start(2);
    String job = slurm.submit("-N 2", "#SBATCH --signal=USR1\nsrun " + APP + "rank%t USR1");
    String dependant = slurm.submitDependantOf(job);
    String outlives = slurm.submit("-N 2 --no-kill", "exec " + APP + "outlives TERM");
    slurm.cluster.awaitReady("rank0", "rank1", "outlives");
    slurm.node.set("node-name", evicted);

    slurm.cluster.evict();

    slurm.cluster.assertNotes("rank0", "USR1 saved");
    slurm.cluster.assertNotes("rank1", "USR1 saved");
    slurm.assertRequeuedOnce(job);
    slurm.cluster.await("scontrol show job " + dependant, ".*Dependency=afterok.*");
    slurm.assertStillWaits(dependant, job);
    if (evicted.equals("n1")) {
      // Its script cannot outlive this node, and is not kept waiting for the other job's warning.
      slurm.assertRequeuedOnce(outlives);
      slurm.cluster.assertNotes("outlives", "TERM saved");
    } else {
      assertThat(slurm.show(outlives)).contains("Restarts=0");
      assertThat(slurm.cluster.recorded(outlives).get("requeued").asBoolean()).isFalse();
      assertThat(slurm.cluster.notes("outlives")).isEqualTo("ready");
    }
  }

  @Test
  void oneJobsWarningDelaysNoOthersSigterm() throws IOException {
    start(1);
    String slow = slurm.submit("-D $DIR/lustre", WARN_SCRIPT + "exec " + APP + "slow USR2");
    String quick = slurm.submit("", WARN_SCRIPT + "exec " + APP + "quick USR1");
    String plain = slurm.submit("-D $DIR/lustre", APP + "plain TERM; true");
    String once = slurm.submit("--no-requeue", "exec " + APP + "once TERM");
    String dependant = slurm.submitDependantOf(once);
    String stubborn =
        slurm.submit(
            "-D $DIR/lustre", "trap '' TERM; echo ready >$DIR/out/stubborn; exec sleep 600");
    slurm.cluster.awaitReady("slow", "quick", "plain", "once", "stubborn");
    slurm.node.set("grace-checkpoint", "auto").set("grace-preempt", "auto");
    Program agent = slurm.cluster.beginEviction("Preempt").says("SIGKILL to");
    Await.until(
        () ->
            slurm.cluster.notes("plain").endsWith("saved")
                && slurm.cluster.notes("once").endsWith("saved"));
    slurm.assertRequeuedOnce(quick, plain, stubborn);
    slurm.cluster.assertNotes("slow", "USR1");
    slurm.cluster.sh("scancel --batch --signal=USR2 " + slow);
    agent.says("acknowledged");
    slurm.cluster.assertNotes("slow", "USR1 USR2 saved");
    slurm.cluster.assertNotes("plain", "TERM saved");
    slurm.cluster.assertNotes("once", "TERM saved");
    slurm.assertRequeuedOnce(slow, quick, plain, stubborn);
    slurm.awaitState(once, "NODE_FAIL");
    slurm.assertStillWaits(dependant, once);
    assertThat(
            Stream.of(slow, quick, plain, once, stubborn)
                .map(job -> slurm.cluster.recorded(job).get("fate").asText()))
        .containsExactly("saved", "saved", "saved", "saved", "ended");
  }

  @Test
  void aCheckpointThatNeverEndsCostsOnlyItsTime() throws IOException {
    start(1);
    String never = slurm.submit("-D $DIR/lustre", WARN_SCRIPT + "exec " + APP + "never none");
    String sigterm =
        slurm.submit("-D $DIR/lustre", "#SBATCH --signal=B:TERM\nexec " + APP + "sigterm none");
    slurm.cluster.awaitReady("never", "sigterm");
    slurm.node.set("grace-checkpoint", "1s").set("grace-preempt", "2s");

    slurm.cluster.evict().says("the time for checkpoints is over").says("2 killed");

    slurm.cluster.assertNotes("never", "USR1 TERM");
    slurm.cluster.assertNotes("sigterm", "TERM");
    slurm.assertRequeuedOnce(never, sigterm);
    assertThat(slurm.cluster.recorded(never).get("fate").asText()).isEqualTo("cut-short");
  }

  @Test
  void onATerminateTheAcknowledgementWaitsForAJobOnlyAsLongAsTheGrace() throws IOException {
    start(1);
    slurm.submit("", WARN_SCRIPT + "exec " + APP + "never none");
    slurm.cluster.awaitReady("never");
    slurm.node.set("grace", "2s").set("grace-checkpoint", "0s");

    slurm.cluster.beginEviction("Terminate").says("acknowledged").says("0 killed");

    slurm.cluster.assertNotes("never", "TERM");
  }

  @Test
  void withoutRequeueTheNodeIsOnlyClosed() throws IOException {
    start(1);
    String job = slurm.submit("", APP + "child TERM; true");
    slurm.submit("", "srun " + APP + "rank TERM");
    slurm.cluster.awaitReady("child", "rank");
    slurm.node.set("requeue", "false");

    slurm.cluster.evict();

    slurm.cluster.assertNotes("child", "TERM saved");
    slurm.cluster.assertNotes("rank", "TERM saved");
    slurm.awaitState(job, "FAILED.*Restarts=0");
    assertThat(slurm.cluster.sh("sinfo -h -o %T")).startsWith("drain");
    assertThat(slurm.cluster.recorded(job).get("requeued").asBoolean()).isFalse();
  }

  @Test
  void whileTheControllerIsFrozenJobsSaveAndAfterwardsTheyAreRequeued() throws IOException {
    start(1);
    String warned =
        slurm.submit(
            "",
            WARN_SCRIPT
                + "trap 'echo USR1 >>$DIR/out/warned; exit 0' USR1\n"
                + "printf 'ready ' >$DIR/out/warned; while :; do sleep 0.2; done");
    String dependant = slurm.submitDependantOf(warned);
    String plain = slurm.submit("-J plain", "exec " + APP + "plain TERM");
    slurm.cluster.awaitReady("warned", "plain");
    slurm.cluster.sh("kill -STOP $(pgrep -x slurmctld)");

    Program agent = slurm.cluster.evict();

    slurm.cluster.assertNotes("warned", "USR1");
    slurm.cluster.assertNotes("plain", "TERM saved");
    assertThat(slurm.cluster.recorded(plain).get("requeued").asBoolean()).isFalse();
    assertThat(slurm.cluster.recorded(plain).get("name").asText()).isEqualTo("plain");
    slurm.cluster.sh("kill -CONT $(pgrep -x slurmctld)");
    agent.says("job " + plain + " requeued");
    slurm.assertRequeuedOnce(warned, plain);
    slurm.assertStillWaits(dependant, warned);
    assertThat(agent.err()).containsOnlyOnce("could not tell the scheduler");
  }

  @Test
  void aSlowControllerCostsNoCheckpointAndAddsNoRequeue() throws IOException {
    start(1);
    String warned =
        slurm.submit(
            "",
            WARN_SCRIPT
                + "trap 'echo USR1 >>$DIR/out/warned; exit 0' USR1\n"
                + "printf 'ready ' >$DIR/out/warned; while :; do sleep 0.2; done");
    String dependant = slurm.submitDependantOf(warned);
    String plain = slurm.submit("", "exec " + APP + "plain TERM");
    slurm.cluster.awaitReady("warned", "plain");
    Program brake =
        slurm.node.box.start(
            """
            controller=$(pgrep -x slurmctld)
            until [[ -e $DIR/fast ]]; do
                kill -STOP $controller; echo slow; sleep 1.5; kill -CONT $controller; sleep 0.05
            done""");
    brake.says("slow");

    slurm.cluster.evict();

    slurm.cluster.assertNotes("warned", "USR1");
    slurm.cluster.assertNotes("plain", "TERM saved");
    slurm.node.box.write("fast", "");
    brake.succeeds();
    slurm.assertRequeuedOnce(warned, plain);
    slurm.assertStillWaits(dependant, warned);
  }

  @Test
  void anAgentThatIsKilledDuringTheWarningLeavesNothingPausedAndItsSuccessorRequeues()
      throws IOException {
    start(1);
    String job = slurm.submit("", WARN_SCRIPT + "exec " + APP + "app USR2");
    slurm.cluster.awaitReady("app");
    slurm.cluster.beginEviction("Preempt").says("warned job").crash();
    slurm.cluster.sh("scancel --batch --signal=USR2 " + job);
    slurm.awaitState(job, "COMPLETED");

    slurm.cluster.startAgent().says("acknowledged");

    slurm.cluster.assertNotes("app", "USR1 USR2 saved");
    slurm.assertRequeuedOnce(job);
  }
}
