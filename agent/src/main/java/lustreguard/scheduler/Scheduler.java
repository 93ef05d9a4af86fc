package lustreguard.scheduler;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import lustreguard.time.Deadline;

/** One scheduler's view of this node. Any call may block. Maps are by a job's id. */
public interface Scheduler {
  /** How the reason begins on a node that the agent closed. */
  String MARK = "lustre-guard:";

  /** The most that one request to the scheduler may cost a release. */
  Duration LIMIT = Duration.ofSeconds(2);

  /**
   * What came of closing the node.
   *
   * @param closed false if the node must be left alone
   */
  record Closing(boolean closed, String note) {}

  SchedulerKind kind();

  /** Whether a step's supervisor can be paused whole, to keep the scheduler's SIGTERM back. */
  default boolean canHoldSignals() {
    return false;
  }

  /** Closes the node to new jobs. */
  Closing close(Interruption why, Deadline deadline) throws IOException;

  /** Returns whether the node had been opened. */
  default boolean keepClosed(Interruption why, Deadline deadline) throws IOException {
    return false;
  }

  boolean wasClosedByAgent(Deadline deadline) throws IOException;

  void reopen(Deadline deadline) throws IOException;

  /** The jobs that are running on this node. */
  List<Job> list(Deadline deadline) throws IOException;

  /** These as they are now. One that the scheduler has forgotten is absent. */
  Map<String, Job> look(List<Job> jobs, Deadline deadline) throws IOException;

  /** The jobs' processes, from /proc alone. */
  List<JobStep> steps() throws IOException;

  /** What /proc says of the jobs that have these steps. */
  default List<Job> describe(List<JobStep> steps) {
    return steps.stream().map(step -> Job.unlisted(step.job(), "", "")).toList();
  }

  /** Leaves their owners a note. */
  void tellOwners(List<Job> jobs, Interruption why, Deadline deadline) throws IOException;

  Map<String, Answer> requeue(List<Job> jobs, Deadline deadline) throws IOException;

  /** Takes every job off the node. The answers are for those given. */
  default Map<String, Answer> clearNode(List<Job> jobs, Interruption why, Deadline deadline)
      throws IOException {
    return requeue(jobs.stream().filter(Job::rerunnable).toList(), deadline);
  }

  /** Moves on those that are requeueing with nothing left here, or are held. */
  default void finishRequeue(List<Job> jobs, Deadline deadline) throws IOException {}

  /** Keeps {@link #clearNode} and the node's death from requeueing these. */
  void forbidRequeue(List<Job> jobs, Deadline deadline) throws IOException;

  /** What these jobs' owners have submitted since then. */
  List<Submission> submittedSince(Instant since, List<Job> jobs, Deadline deadline)
      throws IOException;

  /** The warning that each has asked for, in its own words, or "". Absent if that is unknown. */
  default Map<String, String> warningsOf(List<Job> jobs, List<JobStep> steps, Deadline deadline) {
    return Map.of();
  }

  /** Sends each its warning, on all its nodes. Returns the ids of those that were sent one. */
  default Set<String> warn(Map<Job, Warning> warnings, Deadline deadline) {
    return Set.of();
  }

  default Dependant.Search dependantsOf(List<Job> jobs, Deadline deadline) throws IOException {
    return new Dependant.Search(List.of(), 0);
  }

  /** Keeps them from starting for that long. */
  default Map<String, Answer> putOff(List<Dependant> jobs, Duration delay, Deadline deadline) {
    return Map.of();
  }

  /** Gives them their own start time back, and their dependency too if asked to. */
  default Map<String, Answer> restore(
      List<Dependant> jobs, boolean withDependency, Deadline deadline) {
    return Map.of();
  }
}
