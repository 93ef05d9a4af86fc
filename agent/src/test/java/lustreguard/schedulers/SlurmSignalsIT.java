package lustreguard.schedulers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import lustreguard.testing.Node;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways in which a Slurm job could fare worse with the agent than without it. */
@Isolated
@Tag("system")
@ParameterizedClass
@MethodSource("lustreguard.schedulers.Cluster#slurmVersions")
class SlurmSignalsIT {
  private static final String APP = SlurmCluster.APP;
  private static final String WARN_SCRIPT = "#SBATCH --signal=B:USR1@60\n";

  @Parameter String version;
  @AutoClose SlurmCluster slurm;
  private Cluster cluster;

  private void start(String variables) throws IOException {
    slurm = new SlurmCluster(version, variables);
    cluster = slurm.cluster;
  }

  /** A script that runs those commands on its warning, and exits. */
  private static String onWarning(String name, String commands) {
    return WARN_SCRIPT
        + "trap '%s; echo saved >>$DIR/out/%s; exit' USR1; printf 'ready ' >$DIR/out/%s; sleep 600 & wait"
            .formatted(commands, name, name);
  }

  private boolean isAtLeast(String release) {
    return cluster.sh("sinfo -V").replaceFirst(".* ", "").compareTo(release) >= 0;
  }

  @Test
  void eachJobGetsTheWarningThatSbatchWouldChoose() throws IOException {
    start("NODES=2");
    slurm.node.box.write("job.sh", "#!/bin/bash\n" + WARN_SCRIPT + "exec " + APP + "$1 USR2\n");
    String submit = "cd $DIR/out; %s sbatch -w n2 %s $DIR/job.sh %s";
    cluster.sh(submit.formatted("SBATCH_SIGNAL=B:USR2", "", "variable"));
    cluster.sh(submit.formatted("SBATCH_SIGNAL=B:USR1 LUSTRE_GUARD_SIGNAL=B:USR2", "", "ours"));
    cluster.sh(submit.formatted("", "--signal=B:USR2@9", "line"));
    String mixed =
        slurm.submit(
            "",
            WARN_SCRIPT
                + "#SBATCH -w n1\n#SBATCH hetjob\n#SBATCH -w n2\nexec "
                + APP
                + "mixed USR1");
    String ranks =
        slurm.submit(
            "",
            "#SBATCH -w n1\n#SBATCH hetjob\n#SBATCH -w n2 --signal=USR1\nsrun --het-group=1 "
                + APP
                + "component USR1");
    String untrapped = slurm.submit("-w n2", WARN_SCRIPT + APP + "untrapped TERM; true");
    cluster.awaitReady("variable", "ours", "line", "mixed", "component", "untrapped");
    slurm.node.set("node-name", "n2").set("grace-checkpoint", "6s").set("grace-preempt", "3s");
    boolean showsTheLine = isAtLeast("25.11");

    cluster.beginEviction("Terminate").says("acknowledged");

    cluster.assertNotes("variable", "USR2 saved");
    cluster.assertNotes("ours", "USR2 saved");
    cluster.assertNotes("line", showsTheLine ? "USR2 saved" : "USR1 TERM");
    cluster.assertNotes("mixed", "USR1 saved");
    cluster.assertNotes("component", "USR1 saved");
    assertThat(cluster.notes("untrapped")).startsWith("ready TERM");
    for (String job : List.of(mixed, ranks)) {
      cluster.await("squeue -h -j " + job + " -O State,RestartCnt", "(PENDING +1\\s*){2}");
    }
    slurm.assertRequeuedOnce(untrapped);
  }

  @ParameterizedTest
  @ValueSource(strings = {"n1", "n2"})
  void workIsQueuedOnceWhoeverQueuesIt(String evicted) throws IOException {
    start("NODES=2");
    String both = evicted.equals("n1") ? "-w n1" : "-N 2";
    String chain = slurm.submit(both + " -J chain", onWarning("chain", "sbatch -H -J chain $0"));
    String after =
        slurm.submit(
            both,
            onWarning("after", "sbatch -J after --begin=now+999 -d afterok:$SLURM_JOB_ID $0"));
    String tidy = slurm.submit(both, onWarning("tidy", "sbatch -H -J tidy --wrap true"));
    cluster.awaitReady("chain", "after", "tidy");
    slurm.node.set("node-name", evicted);

    cluster.evict().says("job " + chain + " not requeued, since it has submitted job");

    slurm.awaitState(chain, "(COMPLETED|FAILED).*Restarts=0");
    slurm.awaitState(after, "(COMPLETED|FAILED).*Restarts=0");
    slurm.assertRequeuedOnce(tidy);
    assertThat(cluster.recorded(chain).get("successor").asText())
        .isEqualTo(cluster.sh("squeue -h -n chain -o %i"));
  }

  @Test
  void withoutPtraceJobsStillSaveAndTheirDependantsWait() throws IOException {
    start("");
    String warned = slurm.submit("-J alone", onWarning("warned", "true"));
    String dependant = slurm.submitDependantOf(warned);
    String soon = slurm.submit("--begin=now+2 -d afterok:" + warned, "touch $DIR/out/dependant");
    String singleton = slurm.submit("-J alone -d singleton", "touch $DIR/out/dependant");
    String plain = slurm.submit("", "exec " + APP + "plain TERM");
    String traced =
        slurm.submit("", onWarning("traced", "grep TracerPid /proc/$PPID/status >$DIR/out/tracer"));
    cluster.awaitReady("warned", "plain", "traced");
    slurm.node.set("ptrace", "false");

    cluster.evict();

    assertThat(cluster.notes("tracer")).isEqualTo("TracerPid:\t0");
    cluster.assertNotes("warned", "saved");
    cluster.assertNotes("plain", "TERM saved");
    slurm.assertRequeuedOnce(warned, plain, traced);
    for (String job : List.of(dependant, soon)) {
      cluster.await("scontrol show job " + job, ".*Dependency=afterok.*");
      slurm.assertStillWaits(job, warned);
    }
    cluster.await("scontrol show job " + singleton, ".*PENDING.*Dependency=singleton.*");
  }

  /** As pam_slurm_adopt does. From 25.05 the extern step has no task of its own. */
  @ParameterizedTest
  @ValueSource(strings = {"v1", "v2"})
  void anAdoptedProcessHasItsSigtermAndItsTime(String cgroup) throws IOException {
    start("CGROUP=" + cgroup + " SETTINGS=PrologFlags=contain");
    String job =
        slurm.submit(
            "", "(setsid " + APP + "daemon TERM &); echo ready >$DIR/out/script; sleep 600");
    cluster.awaitReady("script", "daemon");
    cluster.sh("chmod 777 $DIR/lustre");
    slurm.node.box.start(
        "group=$(find $DIR/cgroup -path '*/step_extern/user/task_special' -o -name step_extern | tail -n 1)\n"
            + "echo $$ >$group/cgroup.procs; exec "
            + Node.AS_USER
            + APP
            + "login TERM");
    cluster.awaitReady("login");

    cluster.evict();

    cluster.assertNotes("login", "TERM saved");
    cluster.assertNotes("daemon", "TERM saved");
    slurm.assertRequeuedOnce(job);
  }

  @Test
  void anOrderThatFailsIsGivenAgainAndASaveThatCrashesIsNotCalledSaved() throws IOException {
    start("");
    String plain = slurm.submit("", "echo ready >$DIR/out/plain; exec sleep 600");
    String crashes =
        slurm.submit(
            "",
            "trap 'sleep 1; kill -KILL $$' TERM; echo ready >$DIR/out/crashes; sleep 600 & wait");
    cluster.awaitReady("plain", "crashes");
    slurm.node.box.write(
        "scontrol",
        """
        #!/bin/bash
        if [[ $1 == requeue || $3 == State=DOWN ]] && mkdir /run/failed-$1 2>/dev/null; then
            echo 'scontrol: error: Unable to contact slurm controller (connect failure)' >&2
            exit 1
        fi
        exec -a scontrol /usr/bin/scontrol.real "$@"
        """);
    cluster.sh("mv /usr/bin/scontrol{,.real}; cp $DIR/scontrol /usr/bin");

    cluster.evict();

    assertThat(cluster.sh("ls -d /run/failed-*").lines()).hasSize(2);
    slurm.assertRequeuedOnce(plain, crashes);
    assertThat(cluster.recorded(crashes).get("fate").asText()).isEqualTo("cut-short");
    assertThat(cluster.recorded(crashes).get("requeued").asBoolean()).isTrue();
  }

  /** Before 25.11 the same job is an ordinary one. */
  @Test
  void aJobThatFailsOnItsWarningFromAnotherNodeIsNotLeftHeld() throws IOException {
    start("NODES=2 SETTINGS=SlurmctldParameters=enable_expedited_requeue");
    boolean canExpedite = isAtLeast("25.11");
    String job =
        slurm.submit(
            canExpedite ? "-N 2 --requeue=expedite" : "-N 2",
            onWarning("fails", "echo saved >>$DIR/out/fails; exit 1"));
    cluster.awaitReady("fails");
    slurm.node.set("node-name", "n2");

    cluster.evict().says("job " + job + " requeued");

    cluster.assertNotes("fails", "saved");
    // Slurm goes on showing the hold's state after its release. Only the priority tells.
    slurm.awaitState(job, "(PENDING|REQUEUE_HOLD) .*Restarts=1");
    assertThat(slurm.show(job)).doesNotContain("Priority=0 ");
  }
}
