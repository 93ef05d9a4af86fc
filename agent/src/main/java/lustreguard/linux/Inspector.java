package lustreguard.linux;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Decides whether one process holds the quarry. Serves one search, from any number of threads. */
final class Inspector {
  private static final int KCMP_FILES = 2;
  private static final int KCMP_FS = 3;
  // A process's maps wait for its page faults, and every rank of a job may be stuck in one.
  private static final int MOST_READING_MAPS = 32;
  // A FUSE daemon opens its channel before much else.
  private static final int EARLY_DESCRIPTORS = 32;

  private enum Verdict {
    HELD,
    UNRELATED,
    NAMESPACE,
    DEVICE_NODE
  }

  private final Quarry quarry;
  private final Namespaces namespaces;
  private final AtomicInteger readingMaps;
  private final Runnable progress;
  // From 2.16, three stats of names that end in a digit, even without a round trip, start a
  // statahead thread. The unmount then waits 30 s for it.
  private final boolean mayBeLustre;
  private final Map<Integer, Verdict> verdicts = new ConcurrentHashMap<>();
  private final Set<String> ended = ConcurrentHashMap.newKeySet();
  private final Map<Device, Boolean> lustreDevices = new ConcurrentHashMap<>();
  // A job's ranks have their files under the same numbers, so the last one found is tried first.
  private volatile String lastHeld = "";

  Inspector(Quarry quarry, Namespaces namespaces, AtomicInteger readingMaps, Runnable progress) {
    this.progress = progress;
    this.readingMaps = readingMaps;
    this.quarry = quarry;
    this.namespaces = namespaces;
    mayBeLustre =
        quarry.unseenLustre().isPresent()
            || Stream.concat(quarry.devices().stream(), quarry.sharedDevices().stream())
                .anyMatch(device -> device.major() != 0);
  }

  /** The mounts that turned out to be held. */
  Set<Integer> heldMountIds() {
    return verdicts.keySet().stream()
        .filter(id -> verdicts.get(id) == Verdict.HELD)
        .collect(toSet());
  }

  /** Whether this search has seen that no process with that pid is left. */
  boolean sawEnded(String pid) {
    return ended.contains(pid);
  }

  /** Everything is read through one directory, which goes dead if the pid is reused. */
  Optional<HolderSearch.Hold> inspect(String pid) throws IOException {
    try (Fd process = Proc.ROOT.open(pid)) {
      ProcessStat stat = ProcessStat.read(process, "stat");
      if (stat.isKernelThread() || stat.liveness() == Liveness.GONE) {
        ended.add(pid);
        return Optional.empty();
      }
      List<String> threads = stat.threads() > 1 ? process.numbers("task") : List.of(pid);
      for (String thread : threads) {
        Optional<String> how = inspectThread(process, stat, thread);
        if (how.isPresent()) {
          return Optional.of(
              new HolderSearch.Hold(
                  ProcessInfo.read(process, stat),
                  how.get(),
                  quarry.anyFuse() && servesFuse(process)));
        }
      }
      return Optional.empty();
    } catch (Errno e) {
      return noHold(e);
    }
  }

  /** What has ended, or is not ours to see, holds nothing that can be known. */
  private static <T> Optional<T> noHold(Errno failure) throws Errno {
    if (failure.meansShortage()) {
      throw failure;
    }
    return Optional.empty();
  }

  static boolean servesFuse(Fd process) {
    List<String> early = new ArrayList<>();
    try (Fd descriptors = process.open("fd")) {
      descriptors.anyNumber(fd -> early.add(fd) && early.size() >= EARLY_DESCRIPTORS);
    } catch (IOException ended) {
      return false;
    }
    for (String fd : early) {
      try {
        if (process.readlink("fd/" + fd).equals("/dev/fuse")) {
          return true;
        }
      } catch (Errno notOpen) {
        // The next may be.
      }
    }
    return false;
  }

  /** A thread can have a directory, descriptors and a namespace of its own, or outlive main. */
  private Optional<String> inspectThread(Fd process, ProcessStat stat, String thread)
      throws IOException {
    int pid = stat.id().pid();
    int tid = Integer.parseInt(thread);
    boolean main = tid == pid;
    boolean ownDirectories = main || !shares(pid, tid, KCMP_FS);
    boolean ownFiles = main || !shares(pid, tid, KCMP_FILES);
    if (!ownDirectories && !ownFiles) {
      return Optional.empty();
    }
    String path = main ? "/proc/" + pid : "/proc/" + pid + "/task/" + tid;
    try (Fd other = main ? null : process.open("task/" + tid)) {
      Fd task = requireNonNullElse(other, process);
      if (ownDirectories && !main) {
        namespaces.report(task.readlink("ns/mnt"), path + "/ns/mnt");
      }
      if (ownFiles && hasOpenFile(task, path)) {
        return Optional.of("open file");
      }
      if (ownDirectories && leadsThere(task, "cwd")) {
        return Optional.of("working directory");
      }
      if (ownDirectories && leadsThere(task, "root")) {
        return Optional.of("root directory");
      }
      if (main || stat.state() == 'Z') {
        if (leadsThere(task, "exe")) {
          return Optional.of("running program");
        }
        if (hasMapping(task, thread)) {
          return Optional.of("mapped file");
        }
      }
      return Optional.empty();
    } catch (Errno e) {
      return noHold(e);
    }
  }

  private static boolean shares(int pid, int tid, int what) {
    return Libc.syscall(Libc.SYS_KCMP, pid, tid, what, 0, 0) == 0;
  }

  private boolean hasOpenFile(Fd task, String path) throws IOException {
    String likely = lastHeld;
    try (Fd descriptors = task.open("fdinfo")) {
      return (!likely.isEmpty() && isHeld(task, path, descriptors, likely))
          || descriptors.anyNumber(fd -> isHeld(task, path, descriptors, fd));
    }
  }

  private boolean isHeld(Fd task, String path, Fd descriptors, String fd) throws IOException {
    progress.run();
    try {
      String link = "fd/" + fd;
      return switch (judge(Proc.mountId(descriptors, fd), task, link)) {
        case HELD -> {
          lastHeld = fd;
          yield true;
        }
        case UNRELATED -> false;
        case DEVICE_NODE -> task.stat(link).block().filter(quarry.loops()::contains).isPresent();
        case NAMESPACE -> {
          String name = task.readlink(link);
          if (name.startsWith("mnt:")) {
            namespaces.report(name, path + "/" + link);
          }
          yield false;
        }
      };
    } catch (Errno notOpen) {
      return noHold(notOpen).isPresent();
    }
  }

  private boolean leadsThere(Fd task, String link) throws IOException {
    try (Fd target = task.open(link, Libc.O_PATH)) {
      return judge(Proc.mountId(target), task, link) == Verdict.HELD;
    } catch (Errno e) {
      return noHold(e).isPresent();
    }
  }

  private boolean hasMapping(Fd task, String thread) throws IOException {
    try {
      if (readingMaps.incrementAndGet() > MOST_READING_MAPS) {
        throw new IOException("too many processes' maps are stuck");
      }
      return readMaps(task, thread);
    } finally {
      readingMaps.decrementAndGet();
    }
  }

  private boolean readMaps(Fd task, String thread) throws IOException {
    Maps maps = new Maps(device -> isWanted(device) || quarry.sharedDevices().contains(device));
    return task.anyChunk(
        "maps",
        (chunk, size) -> {
          progress.run();
          for (Maps.Mapping mapping : maps.feed(chunk, size)) {
            if (isWanted(mapping.device())) {
              return true;
            }
            try (Fd owner = Proc.ROOT.open(thread)) {
              if (leadsThere(owner, "map_files/" + mapping.range())) {
                return true;
              }
            }
          }
          return false;
        });
  }

  private Verdict judge(int mountId, Fd task, String link) throws IOException {
    Verdict known = verdicts.get(mountId);
    if (known != null) {
      return known;
    }
    Verdict verdict = examine(mountId, task, link);
    verdicts.put(mountId, verdict);
    return verdict;
  }

  private Verdict examine(int mountId, Fd task, String link) throws IOException {
    Device listed = quarry.mounts().get(mountId);
    if (listed == null && quarry.listed().test(mountId)) {
      return quarry.deviceDirectories().contains(mountId) ? Verdict.DEVICE_NODE : Verdict.UNRELATED;
    }
    boolean isKnown = listed != null || quarry.detachedIds().contains(mountId);
    if (isKnown && mayBeLustre) {
      return byTheMountTable(mountId, task);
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
      if (device.equals(listed) || isWanted(device)) {
        return Verdict.HELD;
      }
    }
    // A file in an overlay has a device of its own.
    return isKnown ? byTheMountTable(mountId, task) : Verdict.UNRELATED;
  }

  /** The id may have gone to a new mount since the quarry was made. */
  private Verdict byTheMountTable(int mountId, Fd task) throws IOException {
    Optional<Device> now = Proc.deviceOfMount(task, "mountinfo", mountId);
    boolean isSame =
        now.isEmpty() || now.get().equals(quarry.mounts().get(mountId)) || isWanted(now.get());
    return isSame ? Verdict.HELD : Verdict.UNRELATED;
  }

  private boolean isWanted(Device device) {
    return quarry.devices().contains(device)
        || (quarry.unseenLustre().isPresent()
            && lustreDevices.computeIfAbsent(device, this::isDetachedLustre));
  }

  /** Only Lustre makes up a device that has a major number and is no block device. */
  private boolean isDetachedLustre(Device device) {
    return device.major() != 0
        && !quarry.unseenLustre().orElseThrow().contains(device)
        && Files.isDirectory(Path.of("/sys/dev/block"))
        && !Files.exists(Path.of("/sys/dev/block", device.toString()));
  }
}
