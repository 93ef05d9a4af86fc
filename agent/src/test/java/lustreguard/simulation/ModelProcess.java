package lustreguard.simulation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import lustreguard.kernel.Role;
import lustreguard.linux.Liveness;
import lustreguard.linux.ProcessId;
import lustreguard.linux.ProcessInfo;
import lustreguard.linux.Signal;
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

  /** How long it takes to finish when asked; null if it will not. */
  Duration checkpoint = Duration.ZERO;

  /** It closes its file when asked, and lives on. */
  boolean letsGo;

  /** /proc does not show what it holds. */
  boolean hidden;

  boolean stuckOnFuse;
  Moment unreadableUntil = new Moment(0);
  Moment firstFoundAt;
  Moment heldUntil;
  Moment askedAt;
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

  ProcessInfo info() {
    return new ProcessInfo(id, 1, uid, "job", liveness != Liveness.RUNNING);
  }
}
