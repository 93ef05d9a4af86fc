package lustreguard.inventory;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import lustreguard.linux.Device;
import lustreguard.linux.Mount;
import lustreguard.linux.MountTable;
import lustreguard.node.Kernel;

/**
 * Finds the mounts that an overlay's layers lie on. The kernel shows a layer only as the path that
 * was given, in the namespace that mounted it, and that path may since have changed its meaning.
 */
final class OverlayLayers {
  private final Kernel kernel;
  private final MountTable own;
  private final Set<Device> onHost = new HashSet<>();
  private final Map<String, String> resolved = new HashMap<>();

  OverlayLayers(Kernel kernel, MountTable own) {
    this.kernel = kernel;
    this.own = own;
    for (Mount mount : own.mounts()) {
      if (mount.isOverlay()) {
        onHost.add(mount.device());
      }
    }
  }

  List<Mount> mountsUnder(Attachment overlay) {
    MountTable table = overlay.table();
    // A copy of one of the host's is judged by the original.
    if (!table.namespace().isOwn() && onHost.contains(overlay.mount().device())) {
      return List.of();
    }
    // A container's root was put together before the pivot, among the host's paths.
    MountTable paths = isContainerRoot(overlay) ? own : table;
    boolean hostsLinks = paths.root().map(Mount::device).equals(own.root().map(Mount::device));
    return overlay.mount().layers().stream()
        .filter(layer -> layer.startsWith("/"))
        .flatMap(layer -> paths.containing(hostsLinks ? resolve(layer) : layer).stream())
        .toList();
  }

  /** Those of the mount points that are on the path of a layer which now leads to nothing. */
  Set<String> lostBelow(Set<String> points, Attachment overlay) {
    Set<String> found = new HashSet<>();
    for (String layer : overlay.mount().layers()) {
      List<String> above =
          layer.startsWith("/")
              ? MountTable.stepsTo(resolve(layer)).stream().filter(points::contains).toList()
              : List.of();
      if (!above.isEmpty() && isVacant(layer, overlay)) {
        found.addAll(above);
      }
    }
    return found;
  }

  /** Whether every lower layer was a mount, in another namespace, that no table shows any more. */
  boolean areOutOfSight(Attachment overlay) {
    List<String> layers = overlay.mount().lowerLayers();
    return !onHost.contains(overlay.mount().device())
        && !layers.isEmpty()
        && layers.stream().allMatch(layer -> layer.startsWith("/") && isVacant(layer, overlay));
  }

  private boolean isVacant(String layer, Attachment overlay) {
    Optional<Device> onHostsPath = own.containing(resolve(layer)).map(Mount::device);
    return (isContainerRoot(overlay)
            || overlay.table().containing(layer).map(Mount::device).equals(onHostsPath))
        && kernel.isVacant(own, resolve(layer));
  }

  private static boolean isContainerRoot(Attachment overlay) {
    return overlay
        .table()
        .root()
        .filter(root -> root.device().equals(overlay.mount().device()))
        .isPresent();
  }

  private String resolve(String layer) {
    return resolved.computeIfAbsent(layer, path -> kernel.resolve(own, path));
  }
}
