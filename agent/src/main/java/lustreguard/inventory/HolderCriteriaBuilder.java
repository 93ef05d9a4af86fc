package lustreguard.inventory;

import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import lustreguard.linux.Device;
import lustreguard.linux.HolderCriteria;
import lustreguard.linux.LoopDevice;
import lustreguard.linux.Mount;
import lustreguard.linux.MountTable;

/** Turns a {@link MountGraph} into what the search for holders looks for. */
final class HolderCriteriaBuilder {
  private HolderCriteriaBuilder() {}

  /** Takes the ids of the mounts that the last search found held, which may be detached by now. */
  static HolderCriteria of(MountGraph graph, Set<Integer> heldBefore) {
    Map<Integer, Mount> members = new HashMap<>();
    for (Mount mount : graph.members()) {
      members.put(mount.id(), mount);
    }
    Set<Device> loops = new HashSet<>();
    for (LoopDevice loop : graph.loops()) {
      loops.addAll(loop.devices());
    }
    BitSet ownIds = new BitSet();
    for (Mount mount : graph.tables().own().mounts()) {
      ownIds.set(mount.id());
    }
    Set<Integer> deviceDirectories = new HashSet<>();
    Set<Device> otherLustre = new HashSet<>();
    boolean anyFuse = false;
    for (MountTable table : graph.tables().all()) {
      for (Mount mount : table.mounts()) {
        if (!loops.isEmpty() && mount.type().equals("devtmpfs")) {
          deviceDirectories.add(mount.id());
        } else if (mount.isLustre()) {
          otherLustre.add(mount.device());
        }
        anyFuse |= mount.isFuse();
      }
    }
    Set<Device> devices = new HashSet<>(graph.restingDevices());
    if (!graph.sharesDevice()) {
      devices.addAll(graph.ownDevices());
    }
    return new HolderCriteria(
        members,
        graph.tables().others().listed().or(ownIds::get),
        heldBefore,
        devices,
        graph.sharesDevice() ? graph.ownDevices() : Set.of(),
        loops,
        deviceDirectories,
        graph.ownDevices().isEmpty() ? Optional.of(otherLustre) : Optional.empty(),
        // A container that has pivoted into an overlay no longer lists the FUSE mount beneath.
        anyFuse
            || graph
                .tables()
                .anyMount(
                    mount ->
                        mount.isOverlay() && mount.point().equals("/") && !ownIds.get(mount.id())));
  }
}
