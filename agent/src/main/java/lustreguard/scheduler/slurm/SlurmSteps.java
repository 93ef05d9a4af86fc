package lustreguard.scheduler.slurm;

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
import lustreguard.scheduler.Commands;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.ProcessTree;
import lustreguard.scheduler.Scheduler;
import lustreguard.scheduler.SchedulerKind;
import lustreguard.work.FanOut;
import lustreguard.work.ThreadPools;

/** Finds Slurm's job steps in /proc, so that they are known even when the controller is down. */
record SlurmSteps(Commands commands, String node) {
  private static final String DAEMON = "slurmstepd";
  // A control group's name will not do: since 26.05 it no longer has the job's number.
  private static final Pattern TITLE = Pattern.compile("slurmstepd: \\[(\\d+)\\.(\\w+)[^\\]]*\\]");
  // A title is cut to the room that the arguments had. The daemon's socket has the same numbers.
  private static final Pattern SOCKET = Pattern.compile(".*_(\\d+)\\.(\\d+)(?:\\.\\d+)?$");
  private static final Set<String> BATCH = Set.of("batch", "4294967291");
  private static final Set<String> EXTERN = Set.of("extern", "4294967292");
  private static final Pattern STEP_GROUP = Pattern.compile("^.*?/step_[^/]+");
  private static final Pattern SIGNAL_CHILDREN =
      Pattern.compile("(?im)^\\s*SignalChildrenProcesses\\s*=\\s*\"?(yes|true|up|1)\\b");

  /** Whom Slurm's own signals get to. */
  private enum Reach {
    TASKS,
    DESCENDANTS,
    CONTROL_GROUP
  }

  List<JobStep> find() throws IOException {
    if (Processes.named(DAEMON::equals).isEmpty()) {
      return List.of();
    }
    ThreadPools pools = commands.pools();
    ProcessTree tree = new ProcessTree(pools, SlurmSteps::stepGroupOf);
    List<ProcessInfo> daemons = tree.daemons(DAEMON);
    Set<ProcessInfo> foreign = thoseOfOtherNodes(daemons, tree);
    Reach reach = reach(daemons);
    List<JobStep> steps = new ArrayList<>();
    // No user can make a daemon slow to read, and a step that is missed is not waited for.
    new FanOut<ProcessInfo, Optional<JobStep>>(pools.clock(), pools.side(), Scheduler.LIMIT)
        .ask(daemons, daemon -> describe(daemon, tree, reach))
        .forEach(
            (daemon, step) -> step.filter(it -> !foreign.contains(daemon)).ifPresent(steps::add));
    return steps;
  }

  /** The line of the hierarchy in which Slurm tracks processes: v1's freezer, or v2's one. */
  private static String trackingGroupOf(int pid) {
    List<String> lines = Processes.controlGroups(pid).lines().toList();
    return lines.stream()
        .filter(
            line ->
                line.contains("slurm") && (line.contains(":freezer:") || line.startsWith("0::")))
        .findFirst()
        .orElse("");
  }

  /** Under v2 the daemon is in a group beside those of its step's processes. */
  private static String stepGroupOf(int pid) {
    String line = trackingGroupOf(pid);
    Matcher step = STEP_GROUP.matcher(line);
    return step.find() && !line.equals(step.group() + "/slurm") ? step.group() : "";
  }

  /** One host may run several slurmd, each under a node name of its own. */
  private Set<ProcessInfo> thoseOfOtherNodes(List<ProcessInfo> daemons, ProcessTree tree) {
    if (tree.daemons(SchedulerKind.SLURM.nodeDaemon).size() < 2) {
      return Set.of();
    }
    Map<ProcessInfo, Optional<String>> sockets =
        ProcessTree.ask(commands.pools(), daemons, daemon -> socketOf(daemon.pid()));
    return daemons.stream()
        .filter(
            daemon ->
                sockets
                    .getOrDefault(daemon, Optional.empty())
                    .filter(path -> !path.matches(".*/" + Pattern.quote(node) + "_[\\d.]+"))
                    .isPresent())
        .collect(toSet());
  }

  /** It is in slurmd's spool directory, and named for the node, the job and the step. */
  static Optional<String> socketOf(int daemon) throws IOException {
    return Processes.socketPaths(daemon).stream().filter(SOCKET.asMatchPredicate()).findFirst();
  }

  private static Optional<JobStep> describe(ProcessInfo daemon, ProcessTree tree, Reach reach)
      throws IOException {
    Matcher name = nameOf(daemon).orElse(null);
    if (name == null) {
      return Optional.empty();
    }
    if (EXTERN.contains(name.group(2))) {
      return adopted(name.group(1), daemon, tree, reach);
    }
    List<ProcessInfo> tasks = tree.childrenOf(daemon);
    Collection<ProcessInfo> reached =
        switch (reach) {
          case TASKS -> tasks;
          case DESCENDANTS -> tree.withDescendants(tasks);
          case CONTROL_GROUP -> tree.withDescendants(tree.withGroups(tasks));
        };
    JobStep.Kind kind = BATCH.contains(name.group(2)) ? JobStep.Kind.SCRIPT : JobStep.Kind.RANKS;
    return Optional.of(
        tree.step(
            name.group(1), kind, Optional.of(daemon), tasks, tree.withGroups(tasks), reached));
  }

  /** From 25.05 the extern step has no task, so its group is found from its daemon's. */
  private static Optional<JobStep> adopted(
      String job, ProcessInfo daemon, ProcessTree tree, Reach reach) {
    String group = trackingGroupOf(daemon.pid()).replaceFirst("/step_.*", "") + "/step_extern";
    // Root's are sshd's own, and before 25.05 the step's sleep.
    List<ProcessInfo> logins =
        tree.membersOf(group).stream().filter(process -> process.uid() != 0).toList();
    return logins.isEmpty()
        ? Optional.empty()
        : Optional.of(
            tree.step(
                job,
                JobStep.Kind.ADOPTED,
                Optional.of(daemon),
                List.of(),
                logins,
                reach == Reach.CONTROL_GROUP ? logins : List.of()));
  }

  /** A match whose groups are the job and the step. */
  private static Optional<Matcher> nameOf(ProcessInfo daemon) throws IOException {
    Matcher title = TITLE.matcher(String.join(" ", Processes.arguments(daemon.pid())));
    return title.lookingAt()
        ? Optional.of(title)
        : socketOf(daemon.pid()).map(SOCKET::matcher).filter(Matcher::matches);
  }

  private Reach reach(List<ProcessInfo> daemons) {
    // The one that keeps slurmd's scope alive has no plugins, and any other may have just ended.
    List<ProcessInfo> some = daemons.subList(0, Math.min(4, daemons.size()));
    if (!ProcessTree.ask(
            commands.pools(), some, it -> Processes.hasLoaded(it.pid(), "proctrack_cgroup.so"))
        .containsValue(true)) {
      return Reach.DESCENDANTS;
    }
    return signalsChildren() ? Reach.CONTROL_GROUP : Reach.TASKS;
  }

  /** scontrol does not show this setting. */
  private boolean signalsChildren() {
    String main = commands.environment().getOrDefault("SLURM_CONF", "/etc/slurm/slurm.conf");
    for (Path file :
        List.of(
            Path.of(main).resolveSibling("cgroup.conf"), Path.of("/run/slurm/conf/cgroup.conf"))) {
      Optional<String> text =
          ProcessTree.ask(commands.pools(), List.of(file), Files::readString).values().stream()
              .findFirst();
      if (text.isPresent()) {
        return SIGNAL_CHILDREN.matcher(text.get()).find();
      }
    }
    return false;
  }

  /** For jobs that the controller has not listed. */
  List<Job> jobsOf(List<JobStep> steps) {
    Map<JobStep, Job> known =
        ProcessTree.ask(
            commands.pools(),
            steps.stream().filter(step -> !step.tasks().isEmpty()).toList(),
            step -> fromTask(step.job(), step.tasks().get(0).pid()));
    return steps.stream()
        .map(step -> known.getOrDefault(step, Job.unlisted(step.job(), "", "")))
        .toList();
  }

  private static Job fromTask(String job, int pid) throws IOException {
    String user = ProcessHandle.of(pid).flatMap(task -> task.info().user()).orElse("");
    // The array's id is not taken from there: the job could name another, which commands would hit.
    String name = "SLURM_JOB_NAME";
    return Job.unlisted(job, user, Processes.environment(pid, Set.of(name)).getOrDefault(name, ""));
  }
}
