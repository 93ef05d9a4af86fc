package lustreguard.scheduler;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import lustreguard.linux.ProcessId;
import lustreguard.time.Moment;
import org.jspecify.annotations.Nullable;

/**
 * What the scheduler has started for a job on this node.
 *
 * @param supervisor the process that sees the tasks exit, kills what they leave behind and reports
 *     the end; null if none can be paused to put that off
 * @param session the tasks', which a job that they submit is known by
 * @param tasks the supervisor's children
 * @param processes those, and all that they have started, each after its parent
 * @param reached those that the scheduler's own SIGTERM gets to
 */
public record JobStep(
    String job,
    Kind kind,
    @Nullable ProcessId supervisor,
    int session,
    List<ProcessId> tasks,
    List<ProcessId> processes,
    List<ProcessId> reached) {

  private static final long MILLIS_EACH_TICK = 10;

  /** How long ago the oldest of their processes began. Null if they have none. */
  public static @Nullable Long ranMs(List<JobStep> steps, Moment now) {
    return steps.stream()
        .flatMap(step -> Stream.concat(Stream.ofNullable(step.supervisor), step.processes.stream()))
        .map(id -> Math.max(0, now.sinceBoot().toMillis() - id.startTicks() * MILLIS_EACH_TICK))
        .max(Long::compare)
        .orElse(null);
  }

  /** What it is to the job. */
  public enum Kind {
    SCRIPT,
    /** Started by a launcher, such as srun. */
    RANKS,
    /** Logins that pam_slurm_adopt has given to the job. */
    ADOPTED
  }

  public JobStep {
    tasks = List.copyOf(tasks);
    processes = List.copyOf(processes);
    reached = List.copyOf(reached);
  }

  public boolean isSameAs(JobStep other) {
    return job.equals(other.job)
        && kind == other.kind
        && Objects.equals(supervisor, other.supervisor);
  }

  /** A process whose parent has exited may no longer be known for the job's. */
  public JobStep withThoseOf(JobStep earlier) {
    return new JobStep(
        job,
        kind,
        supervisor,
        session == 0 ? earlier.session : session,
        tasks,
        Stream.concat(earlier.processes.stream(), processes.stream()).distinct().toList(),
        reached);
  }
}
