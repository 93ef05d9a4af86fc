package lustreguard.inventory;

import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import lustreguard.linux.Device;
import lustreguard.linux.Mount;
import lustreguard.linux.MountTable;
import lustreguard.linux.Superblocks;
import lustreguard.lustre.Client;
import lustreguard.state.SavedFileSystem;
import lustreguard.state.SavedMount;

/**
 * One guarded file system. All Lustre clients of one name count as one, since as a rule they share
 * a device number and nothing else in mountinfo tells them apart.
 *
 * @param name Lustre's name for it; empty for other types
 * @param devices none for a Lustre client that was detached before the agent saw it, and one for
 *     each client that is mounted with Microsoft's {@code unique_fsid}
 * @param watch what tells of its end, for other types; it does not survive a restart
 * @param unprovable it was seen mounted while sysfs showed no client, so sysfs cannot show its end
 */
public record FileSystem(
    String type,
    String name,
    List<Device> devices,
    KnownMounts seen,
    int watch,
    UnguardedMounts spared,
    boolean unprovable) {
  static FileSystem unseen(String type, String name, Optional<Device> device) {
    return new FileSystem(
        type,
        name,
        device.stream().toList(),
        KnownMounts.NOWHERE,
        Superblocks.UNWATCHED,
        UnguardedMounts.NONE,
        false);
  }

  static FileSystem unseen(Mount mount) {
    return unseen(
        mount.type(),
        mount.isLustre() ? Client.nameIn(mount.source()).orElse("") : "",
        Optional.of(mount.device()));
  }

  public static FileSystem of(SavedFileSystem saved) {
    return new FileSystem(
        saved.type(),
        saved.name(),
        Stream.concat(Stream.of(saved.device()), saved.otherDevices().stream())
            .filter(text -> !text.isEmpty())
            .map(Device::parse)
            .toList(),
        new KnownMounts(
            Set.copyOf(saved.sources()),
            saved.toMounts(),
            Set.copyOf(saved.points()),
            saved.covered().stream().map(Device::parse).collect(toSet()),
            Set.copyOf(saved.overlays())),
        Superblocks.UNWATCHED,
        UnguardedMounts.NONE,
        saved.unprovable());
  }

  public SavedFileSystem saved() {
    return new SavedFileSystem(
        type,
        name,
        device().map(Device::toString).orElse(""),
        devices.stream().skip(1).map(Device::toString).toList(),
        List.copyOf(new TreeSet<>(seen.sources())),
        List.copyOf(new TreeSet<>(seen.points())),
        seen.mounts().stream().map(SavedMount::of).toList(),
        seen.covered().stream().map(Device::toString).sorted().toList(),
        List.copyOf(new TreeSet<>(seen.overlays())),
        unprovable);
  }

  /** The first of its devices, which is the only one of any type but Lustre. */
  public Optional<Device> device() {
    return devices.stream().findFirst();
  }

  /** Without those whose client has gone, and whose number the kernel has given out again. */
  public List<Device> devicesIn(MountTables tables) {
    return devices.stream()
        .filter(
            number ->
                !isLustre()
                    || !tables.anyMount(
                        mount -> !mount.isLustre() && mount.device().equals(number)))
        .toList();
  }

  /** Whether the mount may be an attachment of it, or be mistaken for one by its device. */
  public boolean concerns(Mount mount) {
    return devices.contains(mount.device()) || (isLustre() && resembles(mount));
  }

  public boolean isLustre() {
    return type.equals(Mount.LUSTRE);
  }

  public String key() {
    return type + " " + (isLustre() ? name : device().orElseThrow().toString());
  }

  public List<String> mountPoints() {
    return seen.mounts().stream().map(Mount::point).distinct().toList();
  }

  public String source() {
    return seen.sources().isEmpty() ? name : String.join(" ", new TreeSet<>(seen.sources()));
  }

  /** What to call it in a log line. */
  public String label() {
    return seen.mounts().isEmpty() ? source() : seen.mounts().get(0).point();
  }

  /**
   * Adds the mounts that a release has already taken away. They may lack their seals, overlays
   * still name them, and {@code restore} must bring them back.
   */
  public FileSystem withMountsOf(FileSystem earlier) {
    return new FileSystem(
        type,
        name,
        Stream.concat(devices.stream(), earlier.devices.stream()).distinct().toList(),
        seen.after(earlier.seen),
        watch,
        spared,
        unprovable);
  }

  /** With the overlays that rest on it there. Once it is unmounted, their layers no longer tell. */
  public FileSystem withOverlaysOf(MountGraph graph) {
    return seen.overlays().containsAll(graph.overlaysHere())
        ? this
        : new FileSystem(
            type, name, devices, seen.under(graph.overlaysHere()), watch, spared, unprovable);
  }

  public boolean isMountedBelow(FileSystem upper) {
    return !key().equals(upper.key())
        && seen.points().stream()
            .flatMap(point -> MountTable.stepsTo(point).stream())
            .anyMatch(upper.seen.points()::contains);
  }

  /** Whether a mount could be one of its attachments, going by the mount alone. */
  public boolean resembles(Mount mount) {
    if (!mount.type().equals(type) || mount.isSeal()) {
      return false;
    }
    return isLustre()
        ? Client.nameIn(mount.source()).filter(name::equals).isPresent()
            && !spared.sources().contains(mount.source())
        : mount.device().equals(device().orElseThrow());
  }

  /** Which mounts are its attachments. */
  public Predicate<Mount> ownership(MountTables tables) {
    // Without a watch, the device number may by now be another file system's.
    boolean certain =
        isLustre()
            || watch != Superblocks.UNWATCHED
            || tables.anyMount(
                mount ->
                    resembles(mount)
                        && seen.sources().contains(mount.source())
                        && seen.points().contains(mount.point()));
    return certain ? this::resembles : mount -> false;
  }

  public List<Client> clientsAmong(List<Client> clients) {
    return spared.without(
        clients.stream().filter(client -> client.fileSystemName().equals(name)).toList());
  }

  /**
   * For other types: whether its device number has gone to another file system, so it has ended.
   */
  boolean hasLostItsNumber(MountTables tables) {
    Device number = device().orElseThrow();
    return watch == Superblocks.UNWATCHED
        && number.major() == 0
        && tables.anyMount(
            mount ->
                mount.device().equals(number)
                    && !(mount.type().equals(type) && seen.sources().contains(mount.source())));
  }
}
