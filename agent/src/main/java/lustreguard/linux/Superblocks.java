package lustreguard.linux;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import lustreguard.work.FanOut;
import lustreguard.work.ThreadPools;

/** Tells when the kernel has destroyed a file system other than Lustre. */
public final class Superblocks {
  /** In place of a watch that could not be set, or that an earlier agent took with it. */
  public static final int UNWATCHED = -1;

  private static final int IN_DELETE_SELF = 0x400;
  private static final int IN_UNMOUNT = 0x2000;
  private static final int EVENT_SIZE = 16;

  private final int inotify = Libc.inotify_init1(Libc.O_CLOEXEC | Libc.O_NONBLOCK);
  private final Set<Integer> ended = new HashSet<>();
  private final Set<Integer> lost = new HashSet<>();
  private final Map<Mount, Integer> watched = new HashMap<>();
  private final FanOut<Device, Boolean> queries;
  private final FanOut<Integer, Integer> watches;

  public Superblocks(ThreadPools pools) {
    queries = new FanOut<>(pools.clock(), pools.release(), Duration.ofMillis(200));
    watches = new FanOut<>(pools.clock(), pools.release(), Duration.ofSeconds(1));
  }

  /** Sets a watch, which holds no reference. To set it takes one, so that is done only once. */
  public int watch(Namespace namespace, Mount mount) {
    synchronized (this) {
      readEvents();
      watched
          .values()
          .removeIf(watch -> watch == UNWATCHED || ended.contains(watch) || lost.contains(watch));
      if (watched.containsKey(mount)) {
        return watched.get(mount);
      }
    }
    int watch = addWatch(namespace, mount);
    synchronized (this) {
      watched.put(mount, watch);
    }
    return watch;
  }

  private int addWatch(Namespace namespace, Mount mount) {
    return watches
        .ask(
            mount.id(),
            unused -> {
              try (Fd root = namespace.visit(() -> Mounts.openRoot(mount))) {
                return Libc.inotify_add_watch(
                    inotify, Libc.string("/proc/self/fd/" + root.number), IN_DELETE_SELF);
              }
            })
        .orElse(UNWATCHED);
  }

  /** By the watch if there is one, or else by whether any superblock still has the device. */
  public boolean hasEnded(int watch, Device device) {
    synchronized (this) {
      readEvents();
      if (ended.contains(watch) || (watch != UNWATCHED && !lost.contains(watch))) {
        return ended.contains(watch);
      }
    }
    return queries.ask(device, Superblocks::isFree).orElse(false);
  }

  private void readEvents() {
    byte[] events = new byte[16 * EVENT_SIZE];
    for (long size; (size = Libc.read(inotify, events, events.length)) > 0; ) {
      ByteBuffer fields = Libc.struct(events);
      for (int at = 0; at < size; at += EVENT_SIZE + fields.getInt(at + 12)) {
        // Any other event means that the watched directory was deleted, which proves nothing.
        ((fields.getInt(at + 4) & IN_UNMOUNT) != 0 ? ended : lost).add(fields.getInt(at));
      }
    }
    ended.remove(UNWATCHED);
  }

  private static boolean isFree(Device device) {
    try {
      Libc.check(Libc.syscall(Libc.SYS_USTAT, device.pack(), new byte[64], 0), "ustat");
      return false;
    } catch (Errno e) {
      return e.is(Errno.EINVAL);
    }
  }
}
