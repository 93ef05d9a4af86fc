package lustreguard.scheduler;

import java.util.List;
import java.util.Set;

/** The schedulers that the agent knows, and how to recognise each. */
public enum SchedulerKind {
  SLURM("slurmd", "cyclecloud.node.name", List.of("scontrol", "squeue", "scancel")),
  OPENPBS("pbs_mom", "hostname", List.of("pbsnodes", "qrerun")),
  GRIDENGINE("sge_execd", "cyclecloud.instance.hostname", List.of("qselect", "qmod"));

  /** Processes that must outlive the jobs, to tell the scheduler how they ended. */
  public static final Set<String> DAEMONS =
      Set.of("slurmd", "slurmstepd", "slurmctld", "munged", "pbs_mom", "sge_execd", "sge_shepherd");

  /** The accounts that those may run under. CycleCloud gives some of them ordinary uids. */
  public static final List<String> ACCOUNTS =
      List.of("slurm", "slurmrestd", "munge", "sgeadmin", "sge", "pbsdata");

  final String nodeDaemon;
  private final String jetpackNameKey;
  private final String commands;

  SchedulerKind(String nodeDaemon, String jetpackNameKey, List<String> commands) {
    this.nodeDaemon = nodeDaemon;
    this.jetpackNameKey = jetpackNameKey;
    this.commands = String.join(" ", commands);
  }

  /** The key under which jetpack has the node's name in this scheduler. */
  public String jetpackNameKey() {
    return jetpackNameKey;
  }

  List<String> commands() {
    return List.of(commands.split(" "));
  }
}
