package lustreguard.state;

import lustreguard.linux.Device;
import lustreguard.linux.Mount;

/** What it takes to make a mount again. Its id is not saved, because the kernel reuses them. */
public record SavedMount(
    String root, String point, String options, String source, String superOptions) {
  public static SavedMount of(Mount mount) {
    return new SavedMount(
        mount.root(), mount.point(), mount.options(), mount.source(), mount.superOptions());
  }

  Mount toMount(Device device, String type) {
    return new Mount(-1, -1, device, root, point, options, false, type, source, superOptions);
  }
}
