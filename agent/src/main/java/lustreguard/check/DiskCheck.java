package lustreguard.check;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import lustreguard.linux.LocalPaths;
import lustreguard.linux.Mount;
import lustreguard.linux.MountTable;
import lustreguard.linux.Space;
import lustreguard.text.Text;
import lustreguard.work.ThreadPools;

/** Whether the disks that the agent writes to have room for its state, hooks and records. */
public final class DiskCheck {
  private static final long MIB = 1024 * 1024;

  private DiskCheck() {}

  public static List<Finding> of(List<Path> paths, MountTable own, ThreadPools pools) {
    List<String> points =
        paths.stream()
            .flatMap(path -> own.containing(LocalPaths.resolve(own, path.toString())).stream())
            .map(Mount::point)
            .distinct()
            .toList();
    List<Finding> findings =
        points.stream().flatMap(point -> measure(point, pools).stream()).toList();
    return findings.isEmpty()
        ? List.of(Finding.ok("disk", "there is room on " + String.join(", ", points)))
        : findings;
  }

  private static Optional<Finding> measure(String point, ThreadPools pools) {
    try {
      return pools
          .side()
          .start(() -> judge(point, Space.of(point)))
          .get(pools.clock().afterMillis(3000));
    } catch (IOException e) {
      return Optional.of(
          Finding.problem(
              "disk", point + " cannot be measured: " + Text.reason(e), "check its server"));
    }
  }

  static Optional<Finding> judge(String point, Space space) {
    String cure =
        "free some space on "
            + point
            + ": the release works without it, but hooks, progress and records are lost";
    if (space.files() > 0 && space.freeFiles() == 0) {
      return Optional.of(Finding.problem("disk", point + " is full: it has no inodes left", cure));
    }
    if (!space.isShortOfBytes()) {
      return Optional.empty();
    }
    return Optional.of(
        Finding.problem(
            "disk",
            point
                + (space.freeBytes() < MIB
                    ? " is full"
                    : " is nearly full: " + space.freeBytes() / MIB + " MiB are left"),
            cure));
  }
}
