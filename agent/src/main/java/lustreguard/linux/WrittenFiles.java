package lustreguard.linux;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import lustreguard.text.Text;
import lustreguard.work.Crew;
import lustreguard.work.FanOut;

/** Finds the files that processes have open for writing. It stats none: see {@link Inspector}. */
public final class WrittenFiles {
  private static final Duration PATIENCE = Duration.ofMillis(100);
  private static final int MOST_DESCRIPTORS = 1024;
  private static final int MOST_FILES = 64;
  private static final int LONGEST_PATH = 1000;
  private static final List<String> JOB_VARIABLES = List.of("SLURM_JOB_ID", "PBS_JOBID", "JOB_ID");

  /**
   * One of them.
   *
   * @param link below /proc: "4711/fd/3"
   */
  public record File(String link, int mountId, String path, long position) {}

  /** A process, and the first of its files. */
  public record Writer(ProcessInfo process, List<File> files) {}

  private final FanOut<String, Optional<Writer>> inspections;
  private final FanOut<Integer, String> environments;

  public WrittenFiles(Crew crew) {
    inspections = new FanOut<>(crew.clock(), crew.side(), PATIENCE);
    environments = new FanOut<>(crew.clock(), crew.side(), PATIENCE);
  }

  public List<Writer> on(Set<Device> devices) throws IOException {
    List<String> pids = Proc.pids();
    pids.remove(Integer.toString(Processes.OWN_PID));
    Map<Integer, Boolean> isGuarded = new ConcurrentHashMap<>();
    return inspections.ask(pids, pid -> inspect(pid, devices, isGuarded)).values().stream()
        .flatMap(Optional::stream)
        .toList();
  }

  /** The id of each one's job, by pid, as its environment has it. */
  public Map<Integer, String> jobsOf(List<Writer> writers) {
    return environments.ask(
        writers.stream().map(writer -> writer.process().pid()).toList(),
        pid -> {
          Map<String, String> environment = Processes.environment(pid);
          return JOB_VARIABLES.stream()
              .map(name -> environment.getOrDefault(name, ""))
              .filter(id -> !id.isEmpty())
              .map(id -> Text.shorten(id, 100))
              .findFirst()
              .orElse("");
        });
  }

  private static Optional<Writer> inspect(
      String pid, Set<Device> devices, Map<Integer, Boolean> isGuarded) throws IOException {
    List<File> files = new ArrayList<>();
    int[] examined = {0};
    try (Fd process = Proc.ROOT.open(pid);
        Fd descriptors = process.open("fdinfo")) {
      descriptors.anyNumber(
          fd -> {
            try {
              String info = descriptors.head(fd, 128);
              int mountId = (int) Proc.number(info, "mnt_id:\t");
              if (isForWriting(info) && isOn(devices, mountId, process, isGuarded)) {
                String path = Text.shorten(process.readlink("fd/" + fd), LONGEST_PATH);
                files.add(new File(pid + "/fd/" + fd, mountId, path, Proc.number(info, "pos:\t")));
              }
            } catch (Errno closedMeanwhile) {
              // The next may be open.
            }
            return ++examined[0] == MOST_DESCRIPTORS || files.size() == MOST_FILES;
          });
      return files.isEmpty()
          ? Optional.empty()
          : Optional.of(
              new Writer(ProcessInfo.read(process, ProcessStat.read(process, "stat")), files));
    }
  }

  /** The last octal digit of the flags has the mode. */
  private static boolean isForWriting(String fdinfo) {
    return Proc.number(fdinfo, "flags:\t") % 10 % 4 != 0;
  }

  private static boolean isOn(
      Set<Device> devices, int mountId, Fd process, Map<Integer, Boolean> known)
      throws IOException {
    Boolean isOn = known.get(mountId);
    if (isOn == null) {
      // A chroot hides the mount that it lies in.
      Optional<Device> device = Proc.deviceOfMount(process, "mountinfo", mountId);
      device =
          device.isPresent() ? device : Proc.deviceOfMount(Proc.ROOT, "self/mountinfo", mountId);
      isOn = device.filter(devices::contains).isPresent();
      known.put(mountId, isOn);
    }
    return isOn;
  }
}
