package lustreguard.release;

import java.util.List;
import java.util.function.BooleanSupplier;
import lustreguard.linux.Disposition;
import lustreguard.linux.Mount;
import lustreguard.linux.ProcessId;
import lustreguard.linux.ProcessInfo;
import lustreguard.node.Holder;
import lustreguard.node.Role;

/**
 * A further process on a {@link FakeLustreNode}. It dies of SIGTERM unless a test says otherwise.
 */
final class FakeHolder {
  final ProcessId id;

  /** The type of the file system that it holds. */
  String type = Mount.LUSTRE;

  Disposition onSigterm = Disposition.DEFAULT;
  BooleanSupplier holds = () -> true;
  BooleanSupplier isReadable = () -> true;

  /** When it ends after its SIGTERM. */
  BooleanSupplier hasFinished = () -> true;

  boolean isExiting;
  private final Role role;
  private final List<String> deeds;

  FakeHolder(int pid, Role role, List<String> deeds) {
    id = new ProcessId(pid, 1);
    this.role = role;
    this.deeds = deeds;
  }

  FakeHolder savesUntil(BooleanSupplier condition) {
    onSigterm = Disposition.HANDLED;
    hasFinished = condition;
    return this;
  }

  FakeHolder ignoresSigterm() {
    onSigterm = Disposition.IGNORED;
    hasFinished = () -> false;
    return this;
  }

  Holder holder() {
    return new Holder(new ProcessInfo(id, 1, 20001, "wrf", isExiting), "user", "open file", role);
  }

  boolean isRunning() {
    int pid = id.pid();
    return !deeds.contains("SIGKILL " + pid)
        && !(deeds.contains("SIGTERM " + pid) && hasFinished.getAsBoolean());
  }
}
