package lustreguard.scheduler;

import java.io.IOException;
import java.util.List;
import lustreguard.time.Deadline;

/** One scheduler's view of this node. */
interface Scheduler {
  /** How the reason begins on a node that the agent closed. */
  String MARK = "lustre-guard:";

  /** Closes the node to new jobs. Lists those that it has, if the requeue needs their ids. */
  Workload close(Interruption why, Deadline deadline) throws IOException;

  /** Lists the jobs in full, and leaves their owners a note. The requeue does not depend on it. */
  List<ListedJob> listAndTell(Interruption why, Deadline deadline) throws IOException;

  /** The jobs' processes, from /proc alone. */
  List<JobStep> steps() throws IOException;

  /** Requeues the jobs that may be rerun. */
  Workload requeue(Workload workload, Interruption why, Deadline deadline) throws IOException;

  /** Takes in what the scheduler has said since of the jobs that are unconfirmed. */
  default Workload confirm(Workload workload, Interruption why, Deadline deadline)
      throws IOException {
    return workload;
  }

  /** Returns whether the node had been opened. */
  default boolean keepClosed(Interruption why, Deadline deadline) throws IOException {
    return false;
  }

  boolean wasClosedByAgent(Deadline deadline) throws IOException;

  void reopen(Deadline deadline) throws IOException;
}
