package lustreguard.inventory;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import lustreguard.linux.Device;
import lustreguard.linux.LoopDevice;
import lustreguard.linux.Mount;
import lustreguard.linux.MountTable;

/**
 * Where a file system is attached at one moment, and what rests on it: loop devices and overlays.
 */
public final class MountGraph {
  /** One of its mount points that somebody else has unmounted, and that would take late writes. */
  public record BarePoint(String point, Mount below) {}

  private final FileSystem fileSystem;
  private final MountTables tables;
  private final Set<Mount> direct = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Set<Mount> members = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Set<Device> ownDevices = new HashSet<>();
  private final Set<Device> restingDevices = new HashSet<>();
  private final List<LoopDevice> loops = new ArrayList<>();

  // Known to rest on other file systems, whatever their layers' paths come to mean after an
  // unmount.
  private final Set<String> overlaysElsewhere;
  private final Set<String> overlaysHere = new HashSet<>();
  private final boolean sharesDevice;

  MountGraph(
      FileSystem fileSystem,
      MountTables tables,
      List<LoopDevice> allLoops,
      OverlayLayers layers,
      Set<String> knownElsewhere) {
    this.fileSystem = fileSystem;
    overlaysElsewhere = new HashSet<>(knownElsewhere);
    this.tables = tables;

    ownDevices.addAll(fileSystem.devicesIn(tables));
    Predicate<Mount> owned = fileSystem.ownership(tables);
    List<Attachment> candidates = new ArrayList<>();
    for (MountTable table : tables.all()) {
      for (Mount mount : table.mounts()) {
        if (owned.test(mount)) {
          direct.add(mount);
          ownDevices.add(mount.device());
        } else if ((mount.isOverlay() || mount.isOnLoopDevice()) && !isRoot(mount.device())) {
          candidates.add(new Attachment(table, mount));
        }
      }
    }
    members.addAll(direct);
    sharesDevice =
        tables.anyMount(mount -> ownDevices.contains(mount.device()) && !direct.contains(mount));
    // An overlay may lie on an image that lies on the file system, and so on.
    for (int size = -1; members.size() + loops.size() > size; ) {
      size = members.size() + loops.size();
      addLoops(allLoops);
      addResting(candidates, mount -> restsHere(mount, layers));
      if (members.size() + loops.size() == size && hasImageOutOfSight()) {
        addResting(candidates, mount -> mount.mount().isOverlay() && layers.areOutOfSight(mount));
      }
    }
    for (Attachment candidate : candidates) {
      if (candidate.mount().isOverlay()
          && !members.contains(candidate.mount())
          && layers.mountsUnder(candidate).stream().anyMatch(this::isAnothersAtOurPath)) {
        overlaysElsewhere.add(identity(candidate.mount()));
      }
    }
  }

  private void addLoops(List<LoopDevice> allLoops) {
    for (LoopDevice loop : allLoops) {
      if (!loops.contains(loop) && restsHere(loop)) {
        loops.add(loop);
        restingDevices.addAll(loop.devices());
      }
    }
  }

  private void addResting(List<Attachment> candidates, Predicate<Attachment> rests) {
    for (Attachment candidate : candidates) {
      if (!members.contains(candidate.mount()) && rests.test(candidate)) {
        members.add(candidate.mount());
        restingDevices.add(candidate.mount().device());
      }
    }
  }

  private boolean restsHere(LoopDevice loop) {
    if (loop.devices().stream().anyMatch(this::isRoot)) {
      return false;
    }
    Optional<Device> backing = loop.backingDevice();
    if (backing.filter(restingDevices::contains).isPresent()) {
      return true;
    }
    // Where its server is dead, or a spared file system has the same device, only the path tells.
    boolean isInDoubt = backing.isEmpty() || (sharesDevice && ownDevices.contains(backing.get()));
    return isInDoubt
        ? tables.own().containing(loop.backingFile()).filter(this::isOrWasHere).isPresent()
        : ownDevices.contains(backing.get());
  }

  private boolean restsHere(Attachment candidate, OverlayLayers layers) {
    Mount mount = candidate.mount();
    if (restingDevices.contains(mount.device())
        || loops.stream().anyMatch(loop -> isMountOf(loop, mount))) {
      return true;
    }
    if (!mount.isOverlay() || overlaysElsewhere.contains(identity(mount))) {
      return false;
    }
    boolean rests =
        fileSystem.seen().overlays().contains(identity(mount))
            || layers.mountsUnder(candidate).stream().anyMatch(this::isOrWasHere)
            || wasMadeHere(candidate, layers);
    if (rests) {
      overlaysHere.add(identity(mount));
    }
    return rests;
  }

  /** The file system may have been covered or unmounted since, so that the layers lead nowhere. */
  private boolean wasMadeHere(Attachment overlay, OverlayLayers layers) {
    Set<String> points = layers.lostBelow(fileSystem.seen().points(), overlay);
    return !points.isEmpty()
        && overlay.table().mounts().stream()
            .filter(mount -> points.contains(mount.point()))
            .allMatch(
                mount ->
                    isOrWasHere(mount)
                        || mount.isAutomount()
                        || fileSystem.seen().covered().contains(mount.device()));
  }

  /** As when a container has pivoted into an overlay, and let go of the image's own mount. */
  private boolean hasImageOutOfSight() {
    return loops.stream()
        .anyMatch(loop -> loop.autoclear() && !tables.anyMount(mount -> isMountOf(loop, mount)));
  }

  private static boolean isMountOf(LoopDevice loop, Mount mount) {
    return mount.isOnLoopDevice()
        && (loop.devices().contains(mount.device())
            || mount.source().equals("/dev/" + loop.name()));
  }

  private boolean isOrWasHere(Mount mount) {
    return members.contains(mount)
        || (mount.isSeal() && fileSystem.seen().points().contains(mount.point()));
  }

  private boolean isRoot(Device device) {
    return tables.own().root().filter(root -> root.device().equals(device)).isPresent();
  }

  private boolean isAnothersAtOurPath(Mount mount) {
    return !mount.isAutomount()
        && !fileSystem.seen().covered().contains(mount.device())
        && !Collections.disjoint(fileSystem.seen().points(), MountTable.stepsTo(mount.point()));
  }

  /** A device number is soon reused. The options are a user's text, and too long to save. */
  private static String identity(Mount overlay) {
    return overlay.device() + " " + overlay.superOptions().hashCode();
  }

  Set<String> overlaysHere() {
    return overlaysHere;
  }

  Set<String> overlaysElsewhere() {
    return overlaysElsewhere;
  }

  public MountTables tables() {
    return tables;
  }

  public List<LoopDevice> loops() {
    return List.copyOf(loops);
  }

  /** Whether it is an attachment of the file system itself. */
  public boolean isDirect(Mount mount) {
    return direct.contains(mount);
  }

  /** Whether it is an attachment, or rests on one. */
  public boolean contains(Mount mount) {
    return members.contains(mount);
  }

  Set<Mount> members() {
    return members;
  }

  Set<Device> ownDevices() {
    return ownDevices;
  }

  Set<Device> restingDevices() {
    return restingDevices;
  }

  /** Whether a mount that is not this file system's has its device number. */
  boolean sharesDevice() {
    return sharesDevice;
  }

  /** What to unmount. A lazy unmount takes everything below along, without a path through it. */
  public List<Attachment> outermost() {
    List<Attachment> attachments = new ArrayList<>();
    for (MountTable table : tables.all()) {
      for (Mount mount : table.mounts()) {
        if (members.contains(mount) && Collections.disjoint(members, table.ancestorsOf(mount))) {
          attachments.add(new Attachment(table, mount));
        }
      }
    }
    return attachments;
  }

  public static List<BarePoint> barePoints(FileSystem fileSystem, MountTable own) {
    List<BarePoint> bare = new ArrayList<>();
    Set<String> taken = new HashSet<>();
    for (Mount mount : own.mounts()) {
      if (mount.isSeal() || fileSystem.resembles(mount)) {
        taken.add(mount.point());
      }
    }
    for (String point : fileSystem.mountPoints()) {
      if (Collections.disjoint(taken, MountTable.stepsTo(point))) {
        own.containing(point)
            .filter(
                on ->
                    !on.point().equals(point)
                        || on.isAutomount()
                        || fileSystem.seen().covered().contains(on.device()))
            .ifPresent(on -> bare.add(new BarePoint(point, on)));
      }
    }
    return bare;
  }
}
