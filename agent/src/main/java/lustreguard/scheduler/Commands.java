package lustreguard.scheduler;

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
import java.util.stream.Stream;
import lustreguard.linux.ProcessInfo;
import lustreguard.linux.Processes;
import lustreguard.linux.Programs;
import lustreguard.linux.Subprocess;
import lustreguard.time.Deadline;
import lustreguard.work.Task;
import lustreguard.work.Workers;

/**
 * Finds and runs a scheduler's commands. A service has no login shell's environment, so it borrows
 * the node daemon's.
 */
record Commands(List<Path> directories, Map<String, String> environment, Workers threads) {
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

  static Commands locate(SchedulerKind kind, Optional<ProcessInfo> daemon, Workers threads)
      throws IOException {
    List<Path> directories = new ArrayList<>();
    Arrays.stream(Programs.searchPath().split(":")).map(Path::of).forEach(directories::add);
    Map<String, String> environment = new HashMap<>();
    String program = daemon.map(process -> Processes.executable(process.pid())).orElse("");
    // Anybody can give a setuid program the daemon's name, so only the real one is trusted.
    // Debian adds -wlm to the names of Slurm's.
    if (program.replaceFirst("-wlm$", "").endsWith("/" + kind.nodeDaemon)) {
      String home = program.substring(0, program.lastIndexOf('/'));
      directories.addAll(0, List.of(Path.of(home), Path.of(home).resolveSibling("bin")));
      environment.putAll(Processes.environment(daemon.orElseThrow().pid()));
      environment.keySet().retainAll(BORROWED);
    }
    USUAL_DIRECTORIES.stream().map(Path::of).forEach(directories::add);
    return new Commands(directories, environment, threads);
  }

  Commands with(String variable, String value) {
    Map<String, String> more = new HashMap<>(environment);
    more.put(variable, value);
    return new Commands(directories, more, threads);
  }

  Path require(String name) throws IOException {
    return find(name)
        .orElseThrow(() -> new IOException(name + " is not installed, or not on the PATH"));
  }

  Optional<Path> find(String name) {
    return directories.stream()
        .map(directory -> directory.resolve(name))
        .filter(Files::isExecutable)
        .findFirst();
  }

  Subprocess.Result run(Deadline deadline, String name, List<String> arguments) throws IOException {
    if (deadline.hasPassed()) {
      throw new IOException("no time was left for " + name);
    }
    Path program = require(name);
    return Subprocess.run(
        Stream.concat(Stream.of(program.toString()), arguments.stream()).toList(),
        environment,
        deadline);
  }

  Subprocess.Result run(Deadline deadline, String name, String... arguments) throws IOException {
    return run(deadline, name, List.of(arguments));
  }

  /** Runs it with each list of arguments, all at once. Returns the results that came in time. */
  <K> Map<K, Subprocess.Result> runEach(
      Deadline deadline, String name, Map<K, List<String>> calls) {
    Map<K, Task<Subprocess.Result>> started = new HashMap<>();
    calls.forEach(
        (key, arguments) -> started.put(key, threads.start(() -> run(deadline, name, arguments))));
    Map<K, Subprocess.Result> results = new HashMap<>();
    started.forEach(
        (key, task) -> task.result(deadline).ifPresent(found -> results.put(key, found)));
    return results;
  }

  /** The output of a command that must succeed. */
  String output(Deadline deadline, String name, String... arguments) throws IOException {
    return run(deadline, name, arguments).orThrow(name);
  }
}
