package lustreguard.simulation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import lustreguard.linux.Disposition;
import lustreguard.linux.Liveness;
import lustreguard.linux.ProcessId;
import lustreguard.linux.ProcessInfo;
import lustreguard.linux.ProgramKind;
import lustreguard.linux.Signal;
import lustreguard.node.Role;
import lustreguard.time.Moment;

/** One process in the model's kernel. */
final class ModelProcess {
  final ProcessId id;
  final long uid;
  final ModelNamespace namespace;
  Role role = Role.ORDINARY;
  ModelMount holds;
  ModelJob job;
  Liveness liveness = Liveness.RUNNING;

  /** The call that was to send it gave no answer, so the agent cannot tell that it did not. */
  boolean missedItsSigterm;

  /** How long it takes to finish when asked; null if it will not. */
  Duration checkpoint = Duration.ZERO;

  /** What it does with SIGTERM. */
  Disposition disposition = Disposition.DEFAULT;

  /** What it shows once its handler has begun, if that changes it. */
  Disposition dispositionInHandler;

  /** How long it writes for, once it has been asked. */
  Duration writesFor = Duration.ZERO;

  /** The saver whose writing it does, and with which it ends. */
  ModelProcess parent;

  /** The process of its job that started it, and that it can outlive. */
  ModelProcess startedBy;

  ProgramKind kind = ProgramKind.OTHER;

  /** Its job has had the scheduler signal it, or the answer to the agent's order was lost. */
  boolean mayGetASecondSigterm;

  Runnable onSigterm = () -> {};

  /** It closes its file when asked, and lives on. */
  boolean letsGo;

  /** /proc does not show what it holds. */
  boolean hidden;

  boolean stuckOnFuse;
  boolean wasKilled;
  Moment unreadableUntil = new Moment(0);
  Moment firstFoundAt;
  Moment heldUntil;
  Moment askedAt;
  Moment exitedAt;
  final List<Signal> signals = new ArrayList<>();

  ModelProcess(int pid, long uid, ModelNamespace namespace) {
    id = new ProcessId(pid, 1);
    this.uid = uid;
    this.namespace = namespace;
  }

  boolean isSweepable() {
    return uid >= 1000;
  }

  boolean holdsGuarded() {
    return holds != null && holds.keepsGuarded();
  }

  boolean isSaving() {
    return disposition == Disposition.HANDLED && askedAt != null && liveness == Liveness.RUNNING;
  }

  /** Its job has had it signalled unseen, and it now shows what one that would merely die does. */
  boolean hidesItsSave() {
    return mayGetASecondSigterm && askedAt != null && dispositionInHandler == Disposition.DEFAULT;
  }

  int parentPid() {
    ModelProcess above = parent == null ? startedBy : parent;
    return above == null ? 1 : above.id.pid();
  }

  int session() {
    return parent == null ? id.pid() : parent.session();
  }

  /** A byte a millisecond. */
  long written(Moment now) {
    Moment since = parent == null ? askedAt : parent.askedAt;
    return since == null ? 0 : Math.min(now.since(since).toMillis(), writesFor.toMillis());
  }

  ProcessInfo info() {
    return new ProcessInfo(id, parentPid(), uid, "job", liveness != Liveness.RUNNING);
  }
}
