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
  final Holder holder;

  /** The type of the file system that it holds. */
  String type = Mount.LUSTRE;

  Disposition onSigterm = Disposition.DEFAULT;
  BooleanSupplier holds = () -> true;
  BooleanSupplier isReadable = () -> true;

  /** When it ends after its SIGTERM. */
  BooleanSupplier hasFinished = () -> true;

  private final List<String> deeds;

  FakeHolder(int pid, Role role, List<String> deeds) {
    holder =
        new Holder(
            new ProcessInfo(new ProcessId(pid, 1), 1, 20001, "wrf", false),
            "user",
            "open file",
            role);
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

  boolean isRunning() {
    int pid = holder.id().pid();
    return !deeds.contains("SIGKILL " + pid)
        && !(deeds.contains("SIGTERM " + pid) && hasFinished.getAsBoolean());
  }
}
