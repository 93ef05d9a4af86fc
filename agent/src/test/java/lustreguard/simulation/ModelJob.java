package lustreguard.simulation;

import java.time.Duration;
import java.util.List;
import lustreguard.linux.Disposition;
import lustreguard.linux.Liveness;
import lustreguard.linux.ProcessId;
import lustreguard.scheduler.Job;
import lustreguard.time.Moment;

/**
 * A scheduler's job: an application, perhaps with a script and a launcher above and a helper below.
 */
final class ModelJob {
  final String id;
  final ModelProcess script;
  final ModelProcess application;
  final List<ModelProcess> processes;
  Job.State state = Job.State.RUNNING;
  boolean rerunnable = true;
  boolean asksForWarning;

  /** How long its script takes to exit after the warning; null if it runs on. */
  Duration afterWarning;

  Disposition onWarning = Disposition.HANDLED;
  OnSignal onSignal = OnSignal.NOTHING;

  /** What it does for its own future, as its first signal reaches it. */
  enum OnSignal {
    NOTHING,
    REQUEUES_ITSELF,
    SUBMITS_SUCCESSOR
  }

  Moment warnedAt;
  int requeues;
  boolean hasSuccessor;
  boolean runsElsewhere;

  /** The scheduler has taken it off the node. */
  Moment orderedAt;

  boolean sigtermIsDue;
  boolean sigkillIsDue;

  /** The scheduler has seen its script exit. */
  boolean isReaped;

  /** A job that waits for it has started, though it was interrupted. */
  boolean hasFreedItsDependant;

  boolean isDependantPutOff;
  boolean hasLostItsDependant;

  ModelJob(int id, List<ModelProcess> scriptFirst, ModelProcess application) {
    this.id = Integer.toString(id);
    script = scriptFirst.get(0);
    this.application = application;
    processes = scriptFirst;
    processes.forEach(process -> process.job = this);
  }

  ProcessId supervisor() {
    return new ProcessId(10_000 + script.id.pid(), 1);
  }

  boolean isOrdered() {
    return orderedAt != null;
  }

  boolean hadEndedBy(Moment moment) {
    return processes.stream().allMatch(it -> it.exitedAt != null && it.exitedAt.isBefore(moment));
  }

  boolean isAlive() {
    return processes.stream().anyMatch(process -> process.liveness == Liveness.RUNNING);
  }

  boolean hasSavers() {
    return processes.stream()
        .anyMatch(it -> it.disposition == Disposition.HANDLED && it.liveness == Liveness.RUNNING);
  }
}
