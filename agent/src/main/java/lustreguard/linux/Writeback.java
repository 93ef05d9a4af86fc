package lustreguard.linux;

import static java.util.Comparator.comparingLong;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import lustreguard.time.Backoff;
import lustreguard.time.Clock;

/** Has the kernel write out a file system's dirty pages. */
public final class Writeback {
  private static final int SYNC_FILE_RANGE_WRITE = 2;
  private static final long FIONREAD = 0x541B;
  private static final int MOST_FILES = 500;
  private static final Duration INTERVAL = Duration.ofMillis(500);

  private record Candidate(WrittenFiles.File file, long size) {}

  /** A job's file, on a descriptor of the agent's. */
  record Reopened(Fd fd, String path, long size) {}

  private Writeback() {}

  /** Returns false if the mount's path no longer leads to it. Blocks while a server is down. */
  public static boolean sync(Namespace namespace, Mount mount) throws IOException {
    try (Fd root = PrivateRoot.open(namespace, mount);
        Fd opened = RootSquash.retryAsOwnerOf(root, () -> openForReading(root))) {
      Libc.check(Libc.syncfs(opened.number), "syncfs");
      return true;
    } catch (Errno e) {
      if (e.meansGone()) {
        return false;
      }
      throw e;
    }
  }

  /**
   * Queues the files' pages, the smallest file's first, without waiting for them. It does so again
   * and again, and once more when it is told to stop, by when their writers may have closed them.
   */
  public static void keepQueueing(
      List<WrittenFiles.File> files, BooleanSupplier goOn, Clock clock) {
    List<Reopened> opened = reopenSmallestFirst(files, goOn);
    try {
      for (boolean isLast = false; !isLast; ) {
        isLast = !goOn.getAsBoolean();
        opened.forEach(file -> Libc.sync_file_range(file.fd().number, 0, 0, SYNC_FILE_RANGE_WRITE));
        Backoff.until(() -> !goOn.getAsBoolean(), clock.after(INTERVAL));
      }
    } finally {
      opened.forEach(file -> file.fd().close());
    }
  }

  static List<Reopened> reopenSmallestFirst(List<WrittenFiles.File> files, BooleanSupplier goOn) {
    // Every rank of a job may have the same log open.
    Set<String> seen = new HashSet<>();
    List<Reopened> opened = new ArrayList<>();
    files.stream()
        .filter(file -> seen.add(file.mountId() + file.path()))
        .map(file -> new Candidate(file, cachedSize(file)))
        .sorted(comparingLong(Candidate::size))
        .limit(MOST_FILES)
        .takeWhile(candidate -> goOn.getAsBoolean())
        .forEach(candidate -> reopen(candidate).ifPresent(opened::add));
    opened.sort(comparingLong(Reopened::size));
    return opened;
  }

  /** Where a stat is not safe, the offset stands in until the file has been reopened. */
  private static long cachedSize(WrittenFiles.File file) {
    if (!CachedStat.isSafeFor(file.path())) {
      return file.position();
    }
    try (Fd path = openPath(file)) {
      return CachedStat.of(path).size();
    } catch (Errno closedMeanwhile) {
      return Long.MAX_VALUE;
    }
  }

  /**
   * It does not borrow the job's own descriptor with pidfd_getfd: that would keep the job's flock
   * after the job has closed the file.
   */
  private static Optional<Reopened> reopen(Candidate candidate) {
    WrittenFiles.File file = candidate.file();
    try (Fd path = openPath(file)) {
      Fd fd =
          RootSquash.retryAs(
              () -> RootSquash.Identity.ofProcess(file.pid()), () -> openForReading(path));
      long size =
          CachedStat.isSafeFor(file.path())
              ? candidate.size()
              : Math.max(file.position(), sizeWithoutStat(fd));
      return Optional.of(new Reopened(fd, file.path(), size));
    } catch (IOException closedOrForbidden) {
      // The file system's own sync follows.
      return Optional.empty();
    }
  }

  /** FIONREAD gives only the low 32 bits of the cached size, so 0 may be any multiple of 4 GiB. */
  private static long sizeWithoutStat(Fd file) {
    byte[] answer = new byte[4];
    Libc.ioctl(file.number, FIONREAD, answer);
    long size = Integer.toUnsignedLong(Libc.struct(answer).getInt());
    return size == 0 ? 1L << 32 : size;
  }

  private static Fd openPath(WrittenFiles.File file) throws Errno {
    Fd path = Proc.ROOT.open(file.link(), Libc.O_PATH);
    try {
      // The descriptor may be another file's by now, and to open a device can have effects.
      if (Proc.mountId(path) == file.mountId()) {
        return path;
      }
      throw new Errno(file.link(), Errno.ENOENT);
    } catch (Errno e) {
      path.close();
      throw e;
    }
  }

  private static Fd openForReading(Fd path) throws Errno {
    return Proc.ROOT.open("self/fd/" + path.number, Libc.O_NONBLOCK);
  }
}
