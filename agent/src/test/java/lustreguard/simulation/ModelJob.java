package lustreguard.simulation;

import java.time.Duration;
import java.util.List;
import lustreguard.linux.Disposition;
import lustreguard.linux.Liveness;
import lustreguard.linux.ProcessId;
import lustreguard.time.Moment;

/** One of Slurm's jobs: a script, and perhaps an application that it has started. */
final class ModelJob {
  /** As the controller has it. */
  enum State {
    RUNNING,
    EXITED,
    FAILED_WITH_NODE,
    REQUEUED
  }

  final String id;
  final ModelProcess script;
  final List<ModelProcess> processes;
  State state = State.RUNNING;
  boolean requeueable = true;
  boolean asksForWarning;

  /** How long its script takes to exit after the warning; null if it runs on. */
  Duration afterWarning;

  Disposition onWarning = Disposition.HANDLED;

  Moment warnedAt;
  int requeues;

  /** Its slurmstepd does not see the script exit. */
  boolean exitIsHeldBack;

  /** Nor does it pass on Slurm's SIGTERM. */
  boolean signalsAreHeldBack;

  boolean sigtermIsDue;

  ModelJob(int id, List<ModelProcess> scriptFirst) {
    this.id = Integer.toString(id);
    script = scriptFirst.get(0);
    processes = scriptFirst;
    processes.forEach(process -> process.job = this);
  }

  ProcessId daemon() {
    return new ProcessId(10_000 + script.id.pid(), 1);
  }

  boolean isAlive() {
    return processes.stream().anyMatch(process -> process.liveness == Liveness.RUNNING);
  }
}
