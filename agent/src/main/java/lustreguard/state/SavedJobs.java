package lustreguard.state;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import lustreguard.scheduler.Dependant;
import lustreguard.time.Moment;

/**
 * How far a release has got with the scheduler and its jobs.
 *
 * @param scheduler its name, or "none"
 * @param dependants those that have been put off, and have yet to be put back
 */
public record SavedJobs(
    String scheduler, Node node, String note, List<SavedJob> jobs, List<Dependant> dependants) {
  public static final SavedJobs NONE =
      new SavedJobs("none", Node.LEFT_ALONE, "", List.of(), List.of());

  /** What the scheduler has been told of the node. */
  public enum Node {
    /** It has not answered yet. */
    OPEN,
    LEFT_ALONE,
    CLOSED,
    /** Closed, and every job has been taken off it. */
    CLEARED
  }

  public SavedJobs {
    requireNonNull(scheduler);
    requireNonNull(node);
    jobs = List.copyOf(jobs);
    dependants = List.copyOf(dependants);
  }

  /** When the first warning went out, if one did. */
  public Optional<Moment> warnedAt() {
    return jobs.stream()
        .flatMap(job -> Stream.ofNullable(job.warnedNanos()))
        .map(Moment::new)
        .reduce(Moment::orEarlier);
  }
}
