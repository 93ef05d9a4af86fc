package lustreguard.scheduler;

import java.io.IOException;
import lustreguard.record.Closure;
import lustreguard.time.Deadline;

/** One scheduler's view of this node. */
interface Scheduler {
  /** How the reason begins on a node that the agent closed. */
  String MARK = "lustre-guard:";

  /** Closes the node to new jobs, and requeues those that may be rerun. */
  Closure close(String reason, Deadline deadline) throws IOException;

  boolean wasClosedByAgent(Deadline deadline) throws IOException;

  void reopen(Deadline deadline) throws IOException;
}
