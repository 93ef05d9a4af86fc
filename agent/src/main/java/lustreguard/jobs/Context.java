package lustreguard.jobs;

import lustreguard.time.Budget;
import lustreguard.journal.Log;
import lustreguard.state.Saver;
import lustreguard.scheduler.Scheduler;

/** What the parts of {@link Jobs} are all handed. */
record Context(
    JobActions actions,
    Budget budget,
    NodeClosure node,
    JobList jobs,
    Pauses pauses,
    SignalledProcesses signalled,
    Saver saver,
    Log log) {
  Scheduler scheduler() {
    return node.scheduler().orElseThrow();
  }
}
