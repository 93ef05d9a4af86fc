package lustreguard.scheduler;

import java.time.Duration;
import java.util.List;
import java.util.Set;

/** The schedulers that the agent knows, and how to recognise each. */
public enum SchedulerKind {
  SLURM("slurmd", "cyclecloud.node.name", List.of("scontrol", "squeue", "scancel")),
  OPENPBS("pbs_mom", "hostname", List.of("pbsnodes", "qstat", "qrerun", "qsig")),
  GRIDENGINE("sge_execd", "cyclecloud.instance.hostname", List.of("qselect", "qstat", "qmod"));

  /** Processes that must outlive the jobs, to tell the scheduler how they ended. */
  private static final Set<String> DAEMONS =
      Set.of("slurmd", "slurmstepd", "slurmctld", "munged", "pbs_mom", "sge_execd", "sge_shepherd");

  /** The accounts that those may run under. CycleCloud gives some of them ordinary uids. */
  public static final List<String> ACCOUNTS =
      List.of("slurm", "slurmrestd", "munge", "sgeadmin", "sge", "pbsdata");

  public final String nodeDaemon;
  private final String jetpackNameKey;
  private final String commands;

  SchedulerKind(String nodeDaemon, String jetpackNameKey, List<String> commands) {
    this.nodeDaemon = nodeDaemon;
    this.jetpackNameKey = jetpackNameKey;
    this.commands = String.join(" ", commands);
  }

  public static boolean isDaemonsName(String command) {
    return DAEMONS.contains(plainName(command));
  }

  /**
   * Debian adds -wlm to Slurm's programs, and from 23.11 a daemon has that name once it has been
   * reconfigured.
   */
  public static String plainName(String program) {
    return program.endsWith("-wlm") ? program.substring(0, program.lastIndexOf('-')) : program;
  }

  /** The key under which jetpack has the node's name in this scheduler. */
  public String jetpackNameKey() {
    return jetpackNameKey;
  }

  /** Whether jobs can ask for a signal before their end. */
  public boolean hasWarnings() {
    return this == SLURM;
  }

  /** Whether a job that may not be rerun is ended, as failed, when its node is cleared. */
  public boolean failsJobsWithTheirNode() {
    return this == SLURM;
  }

  /** Whether CycleCloud's autoscaler may open a closed node while the notice runs. */
  public boolean mayBeReopened() {
    return this == GRIDENGINE;
  }

  /** By default, the soonest that it kills a job which it has been told to requeue. */
  public Duration killDelay() {
    return Duration.ofSeconds(
        switch (this) {
          case SLURM -> 30;
          case OPENPBS -> 10;
          case GRIDENGINE -> 0;
        });
  }

  public List<String> commands() {
    return List.of(commands.split(" "));
  }
}
