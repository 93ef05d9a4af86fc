package lustreguard.scheduler;

import java.util.List;
import java.util.stream.Stream;
import lustreguard.linux.ProcessId;

/**
 * What one of the scheduler's daemons has started for a job on this node.
 *
 * @param batch whether it is the job's script
 * @param tasks the daemon's children
 * @param processes those, and all that they have started but the launchers
 * @param reached those that the scheduler's own SIGTERM gets to
 * @param launchers each srun, which would answer a SIGTERM by killing its tasks
 */
public record JobStep(
    String job,
    boolean batch,
    ProcessId daemon,
    List<ProcessId> tasks,
    List<ProcessId> processes,
    List<ProcessId> reached,
    List<ProcessId> launchers) {

  public List<ProcessId> withLaunchers() {
    return union(processes, launchers);
  }

  /** What remains once its daemon is no longer seen to have the processes. */
  JobStep orphaned() {
    return new JobStep(job, batch, daemon, List.of(), processes, List.of(), launchers);
  }

  /** A process whose parent has exited may no longer be known for the job's. */
  JobStep withThoseOf(JobStep earlier) {
    return new JobStep(
        job,
        batch,
        daemon,
        tasks,
        union(processes, earlier.processes),
        reached,
        union(launchers, earlier.launchers));
  }

  private static List<ProcessId> union(List<ProcessId> some, List<ProcessId> others) {
    return Stream.concat(some.stream(), others.stream()).distinct().toList();
  }
}
