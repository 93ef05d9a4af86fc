package lustreguard.linux;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Decides whether one process holds the file system. Serves one search, from any number of threads.
 */
final class ProcessInspector {
  private static final int KCMP_FILES = 2;
  private static final int KCMP_FS = 3;
  // A process's maps wait for its page faults, and every rank of a job may be stuck in one.
  private static final int MOST_READING_MAPS = 32;
  // A FUSE daemon opens its channel before much else.
  private static final int EARLY_DESCRIPTORS = 32;

  private final HolderCriteria criteria;
  private final Namespaces namespaces;
  private final AtomicInteger readingMaps;
  private final Runnable progress;
  private final MountVerdicts verdicts;

  private final Set<String> ended = ConcurrentHashMap.newKeySet();

  // A job's ranks have their files under the same numbers, so the last one found is tried first.
  private volatile String lastHeld = "";

  ProcessInspector(
      HolderCriteria criteria,
      Namespaces namespaces,
      AtomicInteger readingMaps,
      Runnable progress) {
    this.progress = progress;
    this.readingMaps = readingMaps;
    this.criteria = criteria;
    this.namespaces = namespaces;
    verdicts = new MountVerdicts(criteria);
  }

  /** The mounts that turned out to be held. */
  Set<Integer> heldMountIds() {
    return verdicts.heldMountIds();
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
      SharedTable directories = new SharedTable(stat.id().pid(), KCMP_FS);
      SharedTable files = new SharedTable(stat.id().pid(), KCMP_FILES);
      for (String thread : threads) {
        int tid = Integer.parseInt(thread);
        Optional<String> how =
            inspectThread(process, stat, thread, directories.isNewIn(tid), files.isNewIn(tid));
        if (how.isPresent()) {
          return Optional.of(
              new HolderSearch.Hold(
                  ProcessInfo.read(process, stat),
                  how.get(),
                  criteria.anyFuse() && servesFuse(process)));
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
  private Optional<String> inspectThread(
      Fd process, ProcessStat stat, String thread, boolean ownDirectories, boolean ownFiles)
      throws IOException {
    int pid = stat.id().pid();
    int tid = Integer.parseInt(thread);
    boolean main = tid == pid;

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
      if (ownDirectories && leadsThere(task, path, "cwd")) {
        return Optional.of("working directory");
      }
      if (ownDirectories && leadsThere(task, path, "root")) {
        return Optional.of("root directory");
      }
      if (main || stat.state() == 'Z') {
        if (leadsThere(task, path, "exe")) {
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

  /** Threads mostly share their descriptors and directories, which are then read only once. */
  private static final class SharedTable {
    private final int pid;
    private final int kind;
    // A main thread that has left shares nothing, so the last that had its own is compared too.
    private int lastRead;

    SharedTable(int pid, int kind) {
      this.pid = pid;
      this.kind = kind;
      lastRead = pid;
    }

    boolean isNewIn(int tid) {
      if (tid != pid && (shares(lastRead, tid) || (lastRead != pid && shares(pid, tid)))) {
        return false;
      }
      lastRead = tid;
      return true;
    }

    private boolean shares(int one, int other) {
      return Libc.syscall(Libc.SYS_KCMP, one, other, kind, 0, 0) == 0;
    }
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
      return switch (verdicts.judge(Proc.mountId(descriptors, fd), task, path, link)) {
        case HELD -> {
          lastHeld = fd;
          yield true;
        }
        case UNRELATED -> false;
        case DEVICE_NODE -> task.stat(link).block().filter(criteria.loops()::contains).isPresent();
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

  private boolean leadsThere(Fd task, String path, String link) throws IOException {
    try (Fd target = task.open(link, Libc.O_PATH)) {
      return verdicts.judge(Proc.mountId(target), task, path, link) == MountVerdicts.Verdict.HELD;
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
    Maps maps =
        new Maps(device -> verdicts.isWanted(device) || criteria.sharedDevices().contains(device));
    return task.anyChunk(
        "maps",
        (chunk, size) -> {
          progress.run();
          for (Maps.Mapping mapping : maps.feed(chunk, size)) {
            if (verdicts.isWanted(mapping.device())) {
              return true;
            }
            try (Fd owner = Proc.ROOT.open(thread)) {
              if (leadsThere(owner, "/proc/" + thread, "map_files/" + mapping.range())) {
                return true;
              }
            }
          }
          return false;
        });
  }
}
