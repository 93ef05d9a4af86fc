package lustreguard.settings;

import java.util.List;
import java.util.Optional;
import lustreguard.linux.Device;
import lustreguard.linux.LocalPaths;
import lustreguard.linux.Mount;
import lustreguard.linux.MountTable;

/** Checks the settings' paths against this node's mounts. */
public final class Placement {
  private Placement() {}

  /** Mount points that lead to the root file system, by a link or a bind too. */
  public static List<String> ofMounts(Settings settings, MountTable own) {
    Optional<Device> root = own.at("/").map(Mount::device);
    return settings.objections(
        Setting.MOUNT,
        point ->
            LocalPaths.resolve(own, point).equals("/")
                || (root.isPresent()
                    && own.at(LocalPaths.resolve(own, point)).map(Mount::device).equals(root)),
        "is the root file system, which is never released");
  }

  /** The agent's progress is saved after the release too. */
  public static List<String> ofState(Settings settings, MountTable own) {
    return onGuarded(settings, Setting.STATE_DIR, own);
  }

  static List<String> onGuarded(Settings settings, Setting setting, MountTable own) {
    if (!ofMounts(settings, own).isEmpty()) {
      return List.of();
    }
    return settings.objections(
        setting,
        path -> path.startsWith("/") && settings.selection().covers(path, own),
        "is on a guarded file system, but is written after the release; choose another, such as an NFS share or a local disk");
  }
}
