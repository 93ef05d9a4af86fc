package lustreguard.inventory;

import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import lustreguard.linux.Device;
import lustreguard.linux.LocalPaths;
import lustreguard.linux.Mount;
import lustreguard.linux.MountTable;
import lustreguard.lustre.Client;

/**
 * Which mounts the settings ask to guard.
 *
 * @param mounts mount points of any type; if there are none, every Lustre mount
 */
public record Selection(List<String> mounts, List<String> ignored) {
  /** With the links followed, as {@link #among} needs it. */
  Selection resolved(UnaryOperator<String> resolve) {
    return new Selection(
        mounts.stream().map(resolve).toList(), ignored.stream().map(resolve).toList());
  }

  boolean isEveryLustreMount() {
    return mounts.isEmpty() && ignored.isEmpty();
  }

  /** Whether the settings still ask for one that an earlier process guarded. */
  boolean wants(FileSystem earlier) {
    Set<String> points = earlier.seen().points();
    return (mounts.isEmpty() ? earlier.isLustre() : mounts.stream().anyMatch(points::contains))
        && ignored.stream().noneMatch(points::contains);
  }

  /** The named mount points at which the agent's own namespace has nothing, not even a seal. */
  List<String> vacant(MountTable own) {
    return mounts.stream().filter(point -> mountsAt(point, own).isEmpty()).toList();
  }

  /**
   * The guarded mounts. The root file system, a seal and a server's own target never are.
   *
   * @param lost the named mount points whose file system only a container may still have
   */
  List<Mount> among(MountTables tables, List<String> lost) {
    MountTable own = tables.own();
    Set<Device> onHost = own.mounts().stream().map(Mount::device).collect(toSet());
    Set<String> lustreOnHost =
        own.mounts().stream().filter(Mount::isLustre).map(Mount::source).collect(toSet());
    // A path means something else in a container, so it counts only for what the host lacks.
    List<Mount> elsewhere =
        tables.others().tables().stream()
            .flatMap(table -> table.mounts().stream())
            .filter(
                mount ->
                    mount.isLustre()
                        ? !lustreOnHost.contains(mount.source())
                        : !onHost.contains(mount.device()))
            .toList();
    List<Mount> spared =
        Stream.concat(own.mounts().stream(), elsewhere.stream())
            .filter(mount -> ignored.contains(mount.point()))
            .toList();
    Stream<Mount> wanted =
        mounts.isEmpty()
            ? Stream.concat(own.mounts().stream(), elsewhere.stream()).filter(Mount::isLustre)
            : Stream.concat(
                mounts.stream().flatMap(point -> mountsAt(point, own).stream()),
                elsewhere.stream().filter(mount -> isLost(mount, lost)));
    Optional<Device> root = own.root().map(Mount::device);
    return wanted
        .filter(
            mount ->
                !mount.isSeal()
                    && !mount.isAutomount()
                    && !root.equals(Optional.of(mount.device())))
        .filter(mount -> !mount.isLustre() || Client.nameIn(mount.source()).isPresent())
        .filter(mount -> spared.stream().noneMatch(mount::isSameFileSystem))
        .toList();
  }

  /**
   * Nothing says which Lustre a lost mount point had, so any that the host lacks may be it. Of the
   * other types only disks have a major number, and a container's disk is its own.
   */
  private boolean isLost(Mount elsewhere, List<String> lost) {
    return elsewhere.isLustre()
        ? !lost.isEmpty() || mounts.contains(elsewhere.point())
        : lost.contains(elsewhere.point()) && elsewhere.device().major() == 0;
  }

  /** Lustre, even under a cover; or else the one on top; or else any whose parent is covered. */
  private static List<Mount> mountsAt(String point, MountTable own) {
    List<Mount> all =
        own.mounts().stream()
            .filter(mount -> mount.point().equals(point) && !mount.isAutomount())
            .toList();
    List<Mount> lustre =
        all.stream().filter(mount -> mount.isLustre() || Seal.replacesLustre(mount)).toList();
    if (!lustre.isEmpty()) {
      return lustre;
    }
    return own.at(point)
        .filter(all::contains)
        .map(List::of)
        .orElseGet(
            () -> all.stream().filter(mount -> own.childAt(mount, point).isEmpty()).toList());
  }

  /** For what is written at any time. A write there would take locks, and hold the file system. */
  public void refuse(Path output) throws IOException {
    if (covers(output.toString(), MountTable.own())) {
      throw new IOException(output + " is on a guarded file system");
    }
  }

  /** Whether a path lies on a file system that is guarded now, or will be once it is mounted. */
  public boolean covers(String path, MountTable own) {
    String resolved = LocalPaths.resolve(own, path);
    Optional<Mount> on = own.containing(resolved);
    Selection selection = resolved(point -> LocalPaths.resolve(own, point));
    return selection.mounts.stream().anyMatch(point -> Mount.isWithin(resolved, point))
        || on.filter(Mount::isSeal).isPresent()
        || selection.among(MountTables.ownOnly(own), List.of()).stream()
            .anyMatch(
                mount ->
                    Mount.isWithin(resolved, mount.point())
                        || on.filter(mount::isSameFileSystem).isPresent());
  }
}
