package lustreguard.linux;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * What is kept of another namespace's mounts, so that memory follows what matters.
 *
 * @param ids of all of its mounts
 */
@SuppressWarnings("ArrayRecordComponent")
record TableExcerpt(MountTable table, int[] ids) {
  // In characters. Past this, only the mounts that matter are held even while reading.
  private static final long MOST_HELD = 4L << 20;
  private static final long OVERHEAD = 100;

  /** The calling thread must be in the namespace. Fails if the room that is left runs out. */
  static TableExcerpt read(Namespace namespace, Predicate<Mount> wanted, AtomicLong room)
      throws IOException {
    List<Mount> held = new ArrayList<>();
    Set<String> onTheWay = new HashSet<>(Set.of("/"));
    IntStream.Builder ids = IntStream.builder();
    AtomicLong heldSize = new AtomicLong();
    MountInfo.read(
        Proc.ROOT,
        "thread-self/mountinfo",
        mount -> {
          ids.add(mount.id());
          if (matters(mount) || wanted.test(mount)) {
            keep(mount, onTheWay, room);
            held.add(mount);
          } else if (heldSize.addAndGet(size(mount)) < MOST_HELD) {
            held.add(mount);
          }
        });
    held.removeIf(mount -> !onTheWay.contains(mount.point()));
    return new TableExcerpt(new MountTable(namespace, List.copyOf(held)), ids.build().toArray());
  }

  private static boolean matters(Mount mount) {
    return mount.isLustre()
        || mount.isOverlay()
        || mount.isOnLoopDevice()
        || mount.isFuse()
        || mount.isSeal()
        || mount.pinsNamespace()
        || mount.type().equals("devtmpfs");
  }

  private static void keep(Mount mount, Set<String> onTheWay, AtomicLong room) {
    List<String> paths = new ArrayList<>(mount.isOverlay() ? mount.layers() : List.of());
    paths.add(mount.point());
    long size = size(mount);
    for (String path : paths) {
      for (String step : MountTable.stepsTo(path)) {
        size += onTheWay.add(step) ? step.length() : 0;
      }
    }
    if (room.addAndGet(-size) < 0) {
      throw new IllegalStateException("too many mounts");
    }
  }

  private static long size(Mount mount) {
    return OVERHEAD
        + mount.point().length()
        + mount.root().length()
        + mount.source().length()
        + mount.superOptions().length();
  }
}
