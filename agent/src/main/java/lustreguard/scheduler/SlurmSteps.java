package lustreguard.scheduler;

import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import lustreguard.linux.ProcessInfo;
import lustreguard.linux.Processes;
import lustreguard.work.Crew;
import lustreguard.work.FanOut;

/** Finds Slurm's job steps in /proc, so that they are known even when the controller is down. */
record SlurmSteps(Commands commands, String node, Crew crew) {
  private static final String DAEMON = "slurmstepd";
  // A control group's name will not do: since 26.05 it no longer has the job's number.
  private static final Pattern TITLE = Pattern.compile("slurmstepd: \\[(\\d+)\\.(\\w+)[^\\]]*\\]");
  // A title is cut to the room that the arguments had. The daemon's socket has the same numbers.
  private static final Pattern SOCKET = Pattern.compile(".*_(\\d+)\\.(\\d+)(?:\\.\\d+)?$");
  private static final Set<String> BATCH = Set.of("batch", "4294967291");
  private static final Set<String> EXTERN = Set.of("extern", "4294967292");
  private static final Pattern SIGNAL_CHILDREN =
      Pattern.compile("(?im)^\\s*SignalChildrenProcesses\\s*=\\s*\"?(yes|true|up|1)\\b");

  List<JobStep> find() throws IOException {
    if (Processes.named(DAEMON::equals).isEmpty()) {
      return List.of();
    }
    ProcessTree tree = new ProcessTree(crew, SlurmSteps::stepGroupOf);
    List<ProcessInfo> daemons = tree.daemons(DAEMON);
    Set<ProcessInfo> foreign = thoseOfOtherNodes(daemons, tree);
    boolean signalsChildren = signalsChildren();
    List<JobStep> steps = new ArrayList<>();
    // No user can make a daemon slow to read, and a step that is missed is not waited for.
    new FanOut<ProcessInfo, Optional<JobStep>>(crew.clock(), crew.side(), Schedulers.LIMIT)
        .ask(daemons, daemon -> describe(daemon, tree, signalsChildren))
        .forEach(
            (daemon, step) -> step.filter(it -> !foreign.contains(daemon)).ifPresent(steps::add));
    return steps;
  }

  private static String stepGroupOf(int pid) {
    String groups = Processes.controlGroups(pid);
    return groups.contains("/step_") ? groups : "";
  }

  /** One host may run several slurmd, each under a node name of its own. */
  private Set<ProcessInfo> thoseOfOtherNodes(List<ProcessInfo> daemons, ProcessTree tree) {
    if (tree.daemons(SchedulerKind.SLURM.nodeDaemon).size() < 2) {
      return Set.of();
    }
    Map<ProcessInfo, String> names =
        ProcessTree.ask(
            crew,
            daemons.stream().filter(daemon -> !tree.childrenOf(daemon).isEmpty()).toList(),
            daemon ->
                Processes.environment(tree.childrenOf(daemon).get(0).pid())
                    .getOrDefault("SLURMD_NODENAME", node));
    return daemons.stream()
        .filter(daemon -> !names.getOrDefault(daemon, node).equals(node))
        .collect(toSet());
  }

  private static Optional<JobStep> describe(
      ProcessInfo daemon, ProcessTree tree, boolean signalsChildren) throws IOException {
    Matcher name = nameOf(daemon).orElse(null);
    if (name == null) {
      return Optional.empty();
    }
    List<ProcessInfo> tasks = tree.childrenOf(daemon);
    boolean tracksByGroup = Processes.hasLoaded(daemon.pid(), "proctrack_cgroup.so");
    Collection<ProcessInfo> reached =
        !tracksByGroup
            ? tree.withDescendants(tasks)
            : signalsChildren ? tree.withDescendants(tree.withGroups(tasks)) : tasks;
    if (EXTERN.contains(name.group(2))) {
      // Its own task only sleeps. The others are logins that pam_slurm_adopt has put there.
      JobStep adopted =
          tree.step(
              name.group(1), false, daemon, notRoots(tree.withGroups(tasks)), notRoots(reached));
      return Optional.of(adopted).filter(step -> !step.processes().isEmpty());
    }
    return Optional.of(
        tree.step(name.group(1), BATCH.contains(name.group(2)), daemon, tasks, reached));
  }

  /** A match whose groups are the job and the step. */
  private static Optional<Matcher> nameOf(ProcessInfo daemon) throws IOException {
    Matcher title = TITLE.matcher(String.join(" ", Processes.arguments(daemon.pid())));
    return title.lookingAt()
        ? Optional.of(title)
        : Processes.socketPaths(daemon.pid()).stream()
            .map(SOCKET::matcher)
            .filter(Matcher::matches)
            .findFirst();
  }

  private static List<ProcessInfo> notRoots(Collection<ProcessInfo> processes) {
    return processes.stream().filter(process -> process.uid() != 0).toList();
  }

  /** scontrol does not show this setting. */
  private boolean signalsChildren() {
    String main = commands.environment().getOrDefault("SLURM_CONF", "/etc/slurm/slurm.conf");
    for (Path file :
        List.of(
            Path.of(main).resolveSibling("cgroup.conf"), Path.of("/run/slurm/conf/cgroup.conf"))) {
      Optional<String> text =
          ProcessTree.ask(crew, List.of(file), Files::readString).values().stream().findFirst();
      if (text.isPresent()) {
        return SIGNAL_CHILDREN.matcher(text.get()).find();
      }
    }
    return false;
  }

  /** For jobs that the controller has not listed. */
  List<ListedJob> jobsOf(List<JobStep> steps) {
    Map<JobStep, ListedJob> known =
        ProcessTree.ask(
            crew,
            steps.stream().filter(step -> !step.tasks().isEmpty()).toList(),
            step -> fromTask(step.job(), step.tasks().get(0).pid()));
    return steps.stream()
        .map(step -> known.getOrDefault(step, ListedJob.of(step.job(), "", "", "")))
        .toList();
  }

  private static ListedJob fromTask(String job, int pid) throws IOException {
    String user = ProcessHandle.of(pid).flatMap(task -> task.info().user()).orElse("");
    // The array's id is not taken from there: the job could name another, which commands would hit.
    return ListedJob.of(
        job, user, Processes.environment(pid).getOrDefault("SLURM_JOB_NAME", ""), "");
  }
}
