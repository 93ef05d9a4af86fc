package lustreguard.settings;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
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

  /** Files that the agent would write to a file system that it has just released. */
  public static List<String> ofOutput(Settings settings, MountTable own) {
    if (!ofMounts(settings, own).isEmpty()) {
      return List.of();
    }
    return Stream.of(Setting.STATE_DIR, Setting.REPORT_DIR, Setting.METRICS_FILE)
        .flatMap(
            setting ->
                settings
                    .objections(
                        setting,
                        path -> settings.selection().covers(path, own),
                        "is on a guarded file system, but is written after the release; choose another, such as an NFS share or a local disk")
                    .stream())
        .toList();
  }
}
