package lustreguard.linux;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import lustreguard.time.Backoff;
import lustreguard.time.Clock;

/** Has the kernel write out a file system's dirty pages. */
public final class Writeback {
  private static final int SYNC_FILE_RANGE_WRITE = 2;
  private static final int MOST_FILES = 500;
  private static final Duration INTERVAL = Duration.ofMillis(500);

  private Writeback() {}

  /** Returns false if the mount's path no longer leads to it. Blocks while a server is down. */
  public static boolean sync(Namespace namespace, Mount mount) throws IOException {
    // Through a copy of the mount, since a descriptor on the mount itself makes umount fail.
    try (Fd root = namespace.visitCopy(() -> openCopyOf(mount));
        Fd opened = Proc.ROOT.open("self/fd/" + root.number, Libc.O_NONBLOCK)) {
      Libc.check(Libc.syncfs(opened.number), "syncfs");
      return true;
    } catch (Errno e) {
      if (e.meansGone()) {
        return false;
      }
      throw e;
    }
  }

  private static Fd openCopyOf(Mount mount) throws IOException {
    Fd root = Fd.CWD.open(mount.point(), Libc.O_PATH | Libc.O_NOFOLLOW);
    try {
      Optional<Device> device =
          Proc.deviceOfMount(Proc.ROOT, "thread-self/mountinfo", Proc.mountId(root));
      if (device.equals(Optional.of(mount.device()))) {
        return root;
      }
      throw new Errno(mount.point(), Errno.ENOENT);
    } catch (IOException e) {
      root.close();
      throw e;
    }
  }

  /**
   * Queues the files' pages, the smallest file's first, without waiting for them. It does so again
   * and again, and once more when it is told to stop, by when their writers may have closed them.
   */
  public static void keepQueueing(
      List<WrittenFiles.File> files, BooleanSupplier goOn, Clock clock) {
    List<Fd> opened = new ArrayList<>();
    try {
      files.stream()
          .sorted(Comparator.comparingLong(WrittenFiles.File::position))
          .limit(MOST_FILES)
          .takeWhile(file -> goOn.getAsBoolean())
          .forEach(file -> reopen(file).ifPresent(opened::add));
      for (boolean isLast = false; !isLast; ) {
        isLast = !goOn.getAsBoolean();
        opened.forEach(file -> Libc.sync_file_range(file.number, 0, 0, SYNC_FILE_RANGE_WRITE));
        Backoff.until(() -> !goOn.getAsBoolean(), clock.after(INTERVAL));
      }
    } finally {
      opened.forEach(Fd::close);
    }
  }

  private static Optional<Fd> reopen(WrittenFiles.File file) {
    try (Fd path = Proc.ROOT.open(file.link(), Libc.O_PATH)) {
      // The descriptor may be another file's by now, and to open a device can have effects.
      return Proc.mountId(path) == file.mountId()
          ? Optional.of(Proc.ROOT.open("self/fd/" + path.number, Libc.O_NONBLOCK))
          : Optional.empty();
    } catch (Errno closedOrForbidden) {
      // The file system's own sync follows.
      return Optional.empty();
    }
  }
}
