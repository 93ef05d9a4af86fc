package lustreguard.jobs;

import lustreguard.journal.Log;
import lustreguard.scheduler.Scheduler;
import lustreguard.state.Saver;
import lustreguard.time.Budget;

/** What the parts of {@link Jobs} are all handed. */
record Context(
    JobActions actions,
    Budget budget,
    NodeDrain node,
    JobList jobs,
    Pauses pauses,
    SignalledProcesses signalled,
    Saver saver,
    Log log) {
  Scheduler scheduler() {
    return node.scheduler().orElseThrow();
  }
}
