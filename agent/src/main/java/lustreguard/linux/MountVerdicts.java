package lustreguard.linux;

import static java.util.stream.Collectors.toSet;

import com.sun.jna.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Decides whether the mount that a process's file is on keeps the file system alive. Serves one
 * search, from any number of threads.
 */
final class MountVerdicts {
  private static final long SYS_FSTATFS = Platform.isARM() ? 44 : 138;
  private static final long OVERLAYFS_SUPER_MAGIC = 0x794c7630;

  enum Verdict {
    HELD,
    UNRELATED,
    NAMESPACE,
    DEVICE_NODE
  }

  /**
   * The link in /proc by which it was reached: while that is on the mount, its id is not reused.
   */
  private record Finding(Verdict verdict, String link) {}

  private final HolderCriteria criteria;
  // From 2.16, three stats of names that end in a digit, even without a round trip, start a
  // statahead thread. The unmount then waits for it.
  private final boolean mayBeLustre;
  private final Map<Integer, Finding> findings = new ConcurrentHashMap<>();
  private final Map<Device, Boolean> lustreDevices = new ConcurrentHashMap<>();

  MountVerdicts(HolderCriteria criteria) {
    this.criteria = criteria;
    mayBeLustre =
        criteria.unseenLustre().isPresent()
            || Stream.concat(criteria.devices().stream(), criteria.sharedDevices().stream())
                .anyMatch(device -> device.major() != 0);
  }

  /** The mounts that turned out to be held. */
  Set<Integer> heldMountIds() {
    return findings.entrySet().stream()
        .filter(found -> found.getValue().verdict() == Verdict.HELD)
        .map(Map.Entry::getKey)
        .collect(toSet());
  }

  /** Takes a task's directory in /proc, its path, and the link in it that is on that mount. */
  Verdict judge(int mountId, Fd task, String path, String link) throws IOException {
    Finding known = findings.get(mountId);
    if (known != null && (known.verdict() != Verdict.HELD || isStillOn(mountId, known.link()))) {
      return known.verdict();
    }
    Verdict verdict = examine(mountId, task, link);
    findings.put(mountId, new Finding(verdict, path + "/" + link));
    return verdict;
  }

  private static boolean isStillOn(int mountId, String link) {
    try (Fd target = Fd.CWD.open(link, Libc.O_PATH)) {
      return Proc.mountId(target) == mountId;
    } catch (Errno ended) {
      return false;
    }
  }

  private Verdict examine(int mountId, Fd task, String link) throws IOException {
    Mount listed = criteria.mounts().get(mountId);
    if (listed == null && criteria.listed().test(mountId)) {
      return criteria.deviceDirectories().contains(mountId)
          ? Verdict.DEVICE_NODE
          : Verdict.UNRELATED;
    }
    boolean isKnown = listed != null || criteria.detachedIds().contains(mountId);
    Optional<Verdict> byTable =
        isKnown && mayBeLustre ? byTheMountTable(mountId, task) : Optional.empty();
    if (byTable.isPresent()) {
      return byTable.get();
    }
    // Pinned, or the link could lead elsewhere by now, and the verdict stick to the wrong id.
    try (Fd target = task.open(link, Libc.O_PATH)) {
      if (Proc.mountId(target) != mountId) {
        throw new Errno(link, Errno.ENOENT);
      }
      Device device = target.stat("").on();
      if (device.equals(Proc.namespaceDevice())) {
        return Verdict.NAMESPACE;
      }
      if (isWanted(device)
          || (listed != null
              && !listed.isOverlay()
              && !mayBeLustre
              && device.equals(listed.device()))) {
        return Verdict.HELD;
      }
      if (!isKnown) {
        return Verdict.UNRELATED;
      }
      byTable = mayBeLustre ? Optional.empty() : byTheMountTable(mountId, task);
      if (byTable.isPresent()) {
        return byTable.get();
      }
      // It is detached, or its id has gone to one of the kernel's own, which no table lists either.
      // A file in an overlay has a device of its own.
      boolean mayBeTheSame =
          criteria.sharedDevices().contains(device)
              || ((listed == null || listed.isOverlay()) && isOnOverlay(target));
      return mayBeTheSame ? Verdict.HELD : Verdict.UNRELATED;
    }
  }

  /** Empty if the process's own table has no mount with that id. */
  private Optional<Verdict> byTheMountTable(int mountId, Fd task) throws IOException {
    Mount listed = criteria.mounts().get(mountId);
    return Proc.mount(task, "mountinfo", mountId)
        .map(now -> listed == null ? isWanted(now.device()) : isSame(now, listed))
        .map(isHeld -> isHeld ? Verdict.HELD : Verdict.UNRELATED);
  }

  /** Two Lustre file systems may share a device, and an overlay's is soon another overlay's. */
  private boolean isSame(Mount now, Mount listed) {
    if (!now.device().equals(listed.device())) {
      return isWanted(now.device());
    }
    return now.type().equals(listed.type())
        && now.source().equals(listed.source())
        && now.layers().equals(listed.layers());
  }

  private static boolean isOnOverlay(Fd file) {
    byte[] statfs = new byte[128];
    return Libc.syscall(SYS_FSTATFS, file.number, statfs, 0) == 0
        && Libc.struct(statfs).getLong(0) == OVERLAYFS_SUPER_MAGIC;
  }

  boolean isWanted(Device device) {
    return criteria.devices().contains(device)
        || (criteria.unseenLustre().isPresent()
            && lustreDevices.computeIfAbsent(device, this::isDetachedLustre));
  }

  /** Only Lustre makes up a device that has a major number and is no block device. */
  private boolean isDetachedLustre(Device device) {
    return device.major() != 0
        && !criteria.unseenLustre().orElseThrow().contains(device)
        && Files.isDirectory(Path.of("/sys/dev/block"))
        && !Files.exists(Path.of("/sys/dev/block", device.toString()));
  }
}
