package lustreguard.scheduler;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import lustreguard.linux.ProcessInfo;
import lustreguard.linux.Processes;
import lustreguard.linux.Programs;
import lustreguard.linux.Subprocess;
import lustreguard.text.Text;
import lustreguard.time.Deadline;
import lustreguard.work.FanOut;
import lustreguard.work.Task;
import lustreguard.work.ThreadPools;

/**
 * Finds and runs a scheduler's commands. A service has no login shell's environment, so it borrows
 * the node daemon's.
 */
public record Commands(List<Path> directories, Map<String, String> environment, ThreadPools pools) {
  private static final int LONGEST_COMPLAINT = 300;
  private static final List<String> USUAL_DIRECTORIES = List.of("/opt/pbs/bin", "/opt/slurm/bin");
  private static final Set<String> BORROWED =
      Set.of(
          "SLURM_CONF",
          "SLURM_CONF_SERVER",
          "PBS_CONF_FILE",
          "SGE_ROOT",
          "SGE_CELL",
          "SGE_QMASTER_PORT",
          "SGE_EXECD_PORT");

  public static Commands locate(SchedulerKind kind, Optional<ProcessInfo> daemon, ThreadPools pools)
      throws IOException {
    List<Path> directories = new ArrayList<>();
    Arrays.stream(Programs.searchPath().split(":")).map(Path::of).forEach(directories::add);
    Map<String, String> environment = new HashMap<>();
    if (daemon.isPresent() && ProcessTree.isDaemon(daemon.get(), kind.nodeDaemon)) {
      Path home = Path.of(Processes.executable(daemon.get().pid())).resolveSibling("");
      directories.addAll(0, List.of(home, home.resolveSibling("bin")));
      environment.putAll(Processes.environment(daemon.get().pid(), BORROWED));
    }
    USUAL_DIRECTORIES.stream().map(Path::of).forEach(directories::add);
    return new Commands(directories, environment, pools);
  }

  public Commands with(String variable, String value) {
    Map<String, String> more = new HashMap<>(environment);
    more.put(variable, value);
    return new Commands(directories, more, pools);
  }

  public Path require(String name) throws IOException {
    return find(name)
        .orElseThrow(() -> new IOException(name + " is not installed, or not on the PATH"));
  }

  public Optional<Path> find(String name) {
    return directories.stream()
        .map(directory -> directory.resolve(name))
        .filter(Files::isExecutable)
        .findFirst();
  }

  public Subprocess.Result run(Deadline deadline, String name, List<String> arguments)
      throws IOException {
    return Subprocess.run(command(deadline, name, arguments), environment, deadline);
  }

  /**
   * Hands over each line of an output of any size, and returns the exit status with the start of
   * the last line.
   */
  public Subprocess.Result stream(
      Deadline deadline, String name, List<String> arguments, Consumer<String> lines)
      throws IOException {
    AtomicReference<String> last = new AtomicReference<>("");
    try {
      int status =
          Subprocess.run(
              command(deadline, name, arguments),
              environment,
              deadline::hasPassed,
              lines.andThen(last::set));
      return new Subprocess.Result(
          status, Text.shorten(requireNonNull(last.get()), LONGEST_COMPLAINT));
    } catch (Task.Overdue e) {
      throw new IOException(name + " did not answer in time", e);
    }
  }

  private List<String> command(Deadline deadline, String name, List<String> arguments)
      throws IOException {
    if (deadline.hasPassed()) {
      throw new IOException("no time was left for " + name);
    }
    return Stream.concat(Stream.of(require(name).toString()), arguments.stream()).toList();
  }

  public Subprocess.Result run(Deadline deadline, String name, String... arguments)
      throws IOException {
    return run(deadline, name, List.of(arguments));
  }

  /**
   * Runs it with each list of arguments, a few at a time. Returns the results that came in time.
   */
  public <K> Map<K, Subprocess.Result> runEach(
      Deadline deadline, String name, Map<K, List<String>> calls) {
    return new FanOut<K, Subprocess.Result>(pools.clock(), pools.side(), deadline.remaining())
        .ask(calls.keySet(), key -> run(deadline, name, requireNonNull(calls.get(key))));
  }

  /** The output of a command that must succeed. */
  public String output(Deadline deadline, String name, String... arguments) throws IOException {
    return run(deadline, name, arguments).orThrow(name);
  }
}
