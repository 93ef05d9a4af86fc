package lustreguard.state;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.List;
import lustreguard.linux.ProcessId;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.JobStep;
import org.jspecify.annotations.Nullable;

/**
 * How far a release has got with one job.
 *
 * @param listed as it was first seen
 * @param warning the one that it was sent, or is about to be; otherwise ""
 * @param firstSignalAt when it was warned or sent SIGTERM while it had not been requeued
 * @param hadSigterm saved before the signal, so that none gets a second
 * @param successor the id of the job that it has submitted to go on with its work, or ""
 */
public record SavedJob(
    Job listed,
    List<JobStep> steps,
    Phase phase,
    String warning,
    @Nullable Long warnedNanos,
    @Nullable Instant firstSignalAt,
    List<ProcessId> hadSigterm,
    Requeue requeue,
    String successor,
    boolean told) {

  /** Its way to its SIGTERM, in order. */
  public enum Phase {
    LISTED,
    /** Its exit is being held back, or its dependants put off. */
    PREPARING,
    WARNED,
    /** What its processes do with SIGTERM is being read. */
    READING,
    /** The scheduler is to take it back first, and may signal it then. */
    ORDERING,
    TERMINATING
  }

  /** Its way back to the queue. */
  public enum Requeue {
    NOT_DUE,
    DUE,
    /** The scheduler has taken the order. */
    ACCEPTED,
    REQUEUED,
    NOT_REQUEUED;

    public boolean isOpen() {
      return compareTo(REQUEUED) < 0;
    }
  }

  public SavedJob {
    requireNonNull(listed);
    requireNonNull(phase);
    requireNonNull(requeue);
    steps = List.copyOf(steps);
    hadSigterm = List.copyOf(hadSigterm);
  }
}
