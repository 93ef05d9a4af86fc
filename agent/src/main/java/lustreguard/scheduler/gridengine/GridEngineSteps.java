package lustreguard.scheduler.gridengine;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import lustreguard.linux.ProcessInfo;
import lustreguard.linux.Processes;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.ProcessTree;
import lustreguard.work.ThreadPools;

/** Finds Grid Engine's jobs in /proc. Each has a shepherd, whose child leads a session. */
final class GridEngineSteps {
  private static final String DAEMON = "sge_shepherd";
  // The job and its task. A parallel job's task on another host has one more directory.
  private static final Pattern DIRECTORY = Pattern.compile(".*/active_jobs/(\\d+)\\.(\\d+)(/.+)?");
  private static final String TASK = "SGE_TASK_ID";

  private GridEngineSteps() {}

  static List<JobStep> find(ThreadPools pools) throws IOException {
    if (Processes.named(DAEMON::equals).isEmpty()) {
      return List.of();
    }
    ProcessTree tree = new ProcessTree(pools, Processes::session);
    return ProcessTree.ask(pools, tree.daemons(DAEMON), shepherd -> stepOf(shepherd, tree))
        .values()
        .stream()
        .flatMap(Optional::stream)
        .toList();
  }

  private static Optional<JobStep> stepOf(ProcessInfo shepherd, ProcessTree tree)
      throws IOException {
    String directory = Processes.directory(shepherd.pid());
    Matcher name = DIRECTORY.matcher(directory);
    if (!name.matches()) {
      return Optional.empty();
    }
    // A job that is no array has task 1 too.
    boolean isArray;
    try (Stream<String> lines = Files.lines(Path.of(directory, "environment"), ISO_8859_1)) {
      isArray = lines.anyMatch((TASK + "=" + name.group(2))::equals);
    }
    List<ProcessInfo> tasks = tree.childrenOf(shepherd);
    return Optional.of(
        tree.step(
            name.group(1) + (isArray ? "." + name.group(2) : ""),
            name.group(3) == null ? JobStep.Kind.SCRIPT : JobStep.Kind.RANKS,
            Optional.of(shepherd),
            tasks,
            tree.withGroups(tasks),
            List.of()));
  }
}
