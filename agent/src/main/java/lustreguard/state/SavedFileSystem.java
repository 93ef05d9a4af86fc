package lustreguard.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import lustreguard.linux.Device;
import lustreguard.linux.Mount;

/**
 * What identifies a file system to a later process.
 *
 * @param device "major:minor", or empty if it was never seen
 * @param otherDevices those of its further clients
 * @param covered the devices that it was mounted over
 * @param overlays those known to rest on it
 */
public record SavedFileSystem(
    String type,
    String name,
    String device,
    List<String> otherDevices,
    List<String> sources,
    List<String> points,
    List<SavedMount> mounts,
    List<String> covered,
    List<String> overlays,
    boolean unprovable) {
  /** A damaged file must fail as it is read, and not in the middle of a release. */
  public SavedFileSystem {
    requireNonNull(type);
    requireNonNull(name);
    sources = List.copyOf(sources);
    points = List.copyOf(points);
    mounts = List.copyOf(mounts);
    // A stored file may lack these three keys.
    otherDevices =
        requireNonNullElse(otherDevices, List.<String>of()).stream()
            .map(Device::parse)
            .map(Device::toString)
            .toList();
    covered = List.copyOf(requireNonNullElse(covered, List.of()));
    overlays = List.copyOf(requireNonNullElse(overlays, List.of()));
    if (!device.isEmpty() || !mounts.isEmpty() || !type.equals(Mount.LUSTRE)) {
      device = Device.parse(device).toString();
    }
  }

  /** A mount of some other file system, which a release took along. */
  public static SavedFileSystem ofBystander(Mount mount) {
    return new SavedFileSystem(
        mount.type(),
        "",
        mount.device().toString(),
        List.of(),
        List.of(mount.source()),
        List.of(mount.point()),
        List.of(SavedMount.of(mount)),
        List.of(),
        List.of(),
        false);
  }

  public List<Mount> toMounts() {
    return mounts.stream().map(mount -> mount.toMount(Device.parse(device), type)).toList();
  }
}
