package lustreguard.record;

import static java.util.Objects.requireNonNull;

import java.util.List;

/**
 * What came of telling the scheduler.
 *
 * @param name the scheduler's, or "none"
 * @param closed whether the node now takes no new jobs
 * @param note why not, or what else an administrator should know
 */
public record Closure(String name, boolean closed, String note, List<Job> jobs) {
  public static final Closure NONE = skipped("none", "");

  /** A job that was running on the node. */
  public record Job(String id, boolean requeued) {}

  public Closure {
    requireNonNull(name);
    jobs = List.copyOf(jobs);
  }

  public static Closure skipped(String scheduler, String note) {
    return new Closure(scheduler, false, note, List.of());
  }

  /** Slurm sends its jobs a SIGTERM of its own when their node goes down. */
  public boolean jobsAreSignalled() {
    return closed && name.equals("slurm");
  }
}
