package lustreguard.linux;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import lustreguard.work.FanOut;
import lustreguard.work.ThreadPools;

/**
 * Finds the files that processes have open or mapped for writing. It stats none: see {@link
 * CachedStat#isSafeFor}.
 */
public final class WrittenFiles {
  private static final Duration PATIENCE = Duration.ofMillis(100);
  private static final int MOST_DESCRIPTORS = 65_536;

  // In characters of paths. Each process has its own, so that one cannot use up another's.
  private static final int OWN_ALLOWANCE = 8 << 10;
  private static final int SHARED_ALLOWANCE = 2 << 20;
  private static final int COST_OF_A_FILE = 100;

  /**
   * One of them.
   *
   * @param link below /proc: "4711/fd/3"
   */
  public record File(
      String link,
      int mountId,
      Device device,
      Optional<FileHandle> handle,
      String path,
      long position) {
    String pid() {
      return link.substring(0, link.indexOf('/'));
    }
  }

  /** A process and its files, or the first of them if it is cut. */
  public record Writer(ProcessInfo process, List<File> files, boolean isCut) {
    private Writer with(Writer more) {
      return new Writer(
          process,
          Stream.concat(files.stream(), more.files.stream()).toList(),
          isCut || more.isCut);
    }
  }

  /** The writers, and whether every process answered in time. */
  public record Listing(List<Writer> writers, boolean isWhole) {}

  private final FanOut<String, Optional<Writer>> descriptors;
  private final FanOut<String, Optional<Writer>> mappings;
  private final FanOut<Integer, String> environments;

  public WrittenFiles(ThreadPools pools) {
    descriptors = new FanOut<>(pools.clock(), pools.side(), PATIENCE);
    mappings = new FanOut<>(pools.clock(), pools.side(), PATIENCE);
    environments = new FanOut<>(pools.clock(), pools.side(), PATIENCE);
  }

  public Listing on(Set<Device> devices) throws IOException {
    List<String> pids = Proc.pids();
    pids.remove(Integer.toString(Processes.OWN_PID));
    Search search =
        new Search(devices, new ConcurrentHashMap<>(), new AtomicInteger(SHARED_ALLOWANCE));
    // Apart, since a process whose maps are stuck still shows its descriptors.
    Map<String, Optional<Writer>> open =
        descriptors.ask(pids, pid -> inspect(pid, search, Inspection::addDescriptors));
    Map<String, Optional<Writer>> mapped =
        mappings.ask(pids, pid -> inspect(pid, search, Inspection::addMappings));
    Map<ProcessId, Writer> writers = new LinkedHashMap<>();
    Stream.concat(open.values().stream(), mapped.values().stream())
        .flatMap(Optional::stream)
        .forEach(writer -> writers.merge(writer.process().id(), writer, Writer::with));
    return new Listing(
        List.copyOf(writers.values()), open.size() == pids.size() && mapped.size() == pids.size());
  }

  /** The id of each one's job, by pid, as its environment has it. */
  public Map<Integer, String> jobsOf(List<Writer> writers) {
    return environments.ask(
        writers.stream().map(writer -> writer.process().pid()).toList(), Owner::jobOf);
  }

  private record Search(
      Set<Device> devices, Map<Integer, Optional<Device>> mounts, AtomicInteger allowance) {}

  @FunctionalInterface
  private interface Source {
    void addTo(Inspection inspection) throws IOException;
  }

  private static Optional<Writer> inspect(String pid, Search search, Source source)
      throws IOException {
    try (Fd process = Proc.ROOT.open(pid)) {
      Inspection found = new Inspection(pid, process, search);
      source.addTo(found);
      return found.files.isEmpty() && !found.isCut
          ? Optional.empty()
          : Optional.of(
              new Writer(
                  ProcessInfo.read(process, ProcessStat.read(process, "stat")),
                  found.files,
                  found.isCut));
    } catch (Errno e) {
      if (e.meansGone()) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private static final class Inspection {
    final List<File> files = new ArrayList<>();
    boolean isCut;
    private final String pid;
    private final Fd process;
    private final Search search;
    private int examined;
    private int allowance = OWN_ALLOWANCE;

    Inspection(String pid, Fd process, Search search) {
      this.pid = pid;
      this.process = process;
      this.search = search;
    }

    void addDescriptors() throws IOException {
      try (Fd all = process.open("fdinfo")) {
        all.anyNumber(
            fd -> {
              isCut = ++examined > MOST_DESCRIPTORS;
              try {
                String info = all.head(fd, 128);
                int mountId = (int) Proc.number(info, "mnt_id:\t");
                Optional<Device> device = isForWriting(info) ? deviceOf(mountId) : Optional.empty();
                if (device.isPresent()) {
                  add("fd/" + fd, mountId, device.get(), Proc.number(info, "pos:\t"));
                }
              } catch (Errno closedMeanwhile) {
                // The next may be open.
              }
              return isCut;
            });
      }
    }

    void addMappings() throws IOException {
      for (Maps.Mapping mapping :
          WritableMappings.of(process, search.devices(), MOST_DESCRIPTORS)) {
        String link = "map_files/" + mapping.range();
        try {
          if (!isCut) {
            add(link, mountIdOf(link), mapping.device(), 0);
          }
        } catch (Errno unmappedMeanwhile) {
          // The next may be there.
        }
      }
    }

    /** To follow the link takes a capability that to read it does not. */
    private int mountIdOf(String link) {
      try (Fd path = process.open(link, Libc.O_PATH)) {
        return Proc.mountId(path);
      } catch (Errno e) {
        return -1;
      }
    }

    private void add(String link, int mountId, Device device, long position) throws Errno {
      String path = process.readlink(link);
      int cost = COST_OF_A_FILE + path.length();
      allowance -= cost;
      if (allowance < 0 && search.allowance().addAndGet(-cost) < 0) {
        isCut = true;
      } else {
        Optional<FileHandle> handle = FileHandle.behind(process, link);
        files.add(new File(pid + "/" + link, mountId, device, handle, path, position));
      }
    }

    /** The last octal digit of the flags has the mode. */
    private static boolean isForWriting(String fdinfo) {
      return Proc.number(fdinfo, "flags:\t") % 10 % 4 != 0;
    }

    /** Empty unless it is one of those that are searched. */
    private Optional<Device> deviceOf(int mountId) throws IOException {
      Optional<Device> device = search.mounts().get(mountId);
      if (device == null) {
        // A chroot hides the mount that it lies in.
        device = Proc.deviceOfMount(process, "mountinfo", mountId);
        device =
            device.isPresent() ? device : Proc.deviceOfMount(Proc.ROOT, "self/mountinfo", mountId);
        device = device.filter(search.devices()::contains);
        search.mounts().put(mountId, device);
      }
      return device;
    }
  }
}
