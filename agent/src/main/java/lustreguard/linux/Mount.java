package lustreguard.linux;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/**
 * One line of mountinfo.
 *
 * @param root the directory of the file system that is attached: "/" unless this is a bind
 * @param superOptions as the kernel printed them, still escaped, since a value may hold a comma
 */
public record Mount(
    int id,
    int parentId,
    Device device,
    String root,
    String point,
    String options,
    boolean shared,
    String type,
    String source,
    String superOptions) {
  /** How a seal's source begins. */
  public static final String SEAL = "lustre-guard-seal";

  public static final String LUSTRE = "lustre";

  private static final int LOOP_MAJOR = 7;
  private static final Set<String> LOCAL_TYPES =
      Set.of("ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "tmpfs", "ramfs", "rootfs");

  public boolean isSeal() {
    return type.equals("tmpfs") && source.startsWith(SEAL);
  }

  public boolean isLustre() {
    return type.equals(LUSTRE);
  }

  public boolean isOverlay() {
    return type.equals("overlay");
  }

  public boolean isFuse() {
    return type.equals("fuse") || type.equals("fuseblk") || type.startsWith("fuse.");
  }

  public boolean isAutomount() {
    return type.equals("autofs");
  }

  public boolean isOnLoopDevice() {
    return device.major() == LOOP_MAJOR || source.startsWith("/dev/loop");
  }

  /** Whether it is the bind of a mount namespace, which then lives on with no process in it. */
  public boolean pinsNamespace() {
    return type.equals("nsfs") && root.startsWith("mnt:");
  }

  /** Whether a name in it can be looked up without asking a server. */
  public boolean isLocal() {
    // An image or an overlay may lie on a server, but the root is needed for every lookup anyway.
    return (LOCAL_TYPES.contains(type) && !isOnLoopDevice())
        || (point.equals("/") && (isOverlay() || isOnLoopDevice()));
  }

  /** A bind, a container's copy and a second mount of one source all look the same. */
  public boolean isSameFileSystem(Mount other) {
    return device.equals(other.device) && source.equals(other.source);
  }

  /** Whether the path is the directory or lies below it, by whole components. */
  public static boolean isWithin(String path, String directory) {
    return path.startsWith(directory)
        && (path.length() == directory.length()
            || directory.endsWith("/")
            || path.charAt(directory.length()) == '/');
  }

  /** The directories that an overlay is made of, as they were given when it was mounted. */
  public List<String> layers() {
    return layers(true);
  }

  public List<String> lowerLayers() {
    return layers(false);
  }

  private List<String> layers(boolean withUpper) {
    List<String> layers = new ArrayList<>();
    for (String option : superOptions.split(",", -1)) {
      int equals = option.indexOf('=');
      String value = MountInfo.unescape(option.substring(equals + 1));
      switch (option.substring(0, Math.max(equals, 0))) {
        case "lowerdir" ->
            Arrays.stream(value.split("(?<!\\\\):")).map(Mount::unquote).forEach(layers::add);
        case "upperdir", "workdir" ->
            layers.addAll(withUpper ? List.of(unquote(value)) : List.of());
        case "lowerdir+", "datadir+" -> layers.add(value);
        default -> {}
      }
    }
    return layers;
  }

  private static String unquote(String layer) {
    return layer.replaceAll("\\\\(.)", "$1");
  }
}
