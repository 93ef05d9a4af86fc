package lustreguard.linux;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import lustreguard.text.Text;
import lustreguard.work.Crew;
import lustreguard.work.FanOut;

/** Finds the files that processes have open for writing. It asks no server. */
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
  public record File(String link, Device device, String path, long size) {}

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
    return inspections.ask(pids, pid -> inspect(pid, devices)).values().stream()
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

  private static Optional<Writer> inspect(String pid, Set<Device> devices) throws IOException {
    List<File> files = new ArrayList<>();
    int[] examined = {0};
    try (Fd process = Proc.ROOT.open(pid);
        Fd descriptors = process.open("fd")) {
      descriptors.anyNumber(
          fd -> {
            examine(descriptors, pid, fd, devices).ifPresent(files::add);
            return ++examined[0] == MOST_DESCRIPTORS || files.size() == MOST_FILES;
          });
      return files.isEmpty()
          ? Optional.empty()
          : Optional.of(
              new Writer(ProcessInfo.read(process, ProcessStat.read(process, "stat")), files));
    }
  }

  private static Optional<File> examine(
      Fd descriptors, String pid, String fd, Set<Device> devices) {
    try {
      if (!descriptors.isLinkForWriting(fd)) {
        return Optional.empty();
      }
      Device device = descriptors.stat(fd).on();
      OptionalLong size =
          devices.contains(device) ? descriptors.regularSize(fd) : OptionalLong.empty();
      return size.isEmpty()
          ? Optional.empty()
          : Optional.of(
              new File(
                  pid + "/fd/" + fd,
                  device,
                  Text.shorten(descriptors.readlink(fd), LONGEST_PATH),
                  size.getAsLong()));
    } catch (Errno closedMeanwhile) {
      return Optional.empty();
    }
  }
}
