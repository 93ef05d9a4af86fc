package lustreguard.scheduler;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import lustreguard.linux.ProcessId;
import lustreguard.linux.ProcessInfo;
import lustreguard.linux.Processes;
import lustreguard.work.FanOut;
import lustreguard.work.ThreadPools;

/** The node's processes at one time, with who started whom. One that cannot be read is left out. */
public final class ProcessTree {
  private static final Duration PATIENCE = Duration.ofMillis(500);

  /** A process, and its session or control group, which it keeps when its parent exits. */
  private record Member(ProcessInfo process, String group) {}

  private final Map<Integer, Member> byPid = new LinkedHashMap<>();
  private final Map<Integer, List<ProcessInfo>> children = new HashMap<>();
  private final Map<String, List<ProcessInfo>> groups = new HashMap<>();

  /** A process's group is "" if it says nothing about whose it is. */
  public ProcessTree(ThreadPools pools, IntFunction<String> groupOf) throws IOException {
    List<Integer> pids = Processes.pids().stream().map(Integer::valueOf).toList();
    for (Optional<Member> found :
        ask(pools, pids, pid -> Processes.find(pid).map(it -> new Member(it, groupOf.apply(pid))))
            .values()) {
      found.ifPresent(this::add);
    }
  }

  /** Whatever reads a process's memory may block, and any user can see to it that it does. */
  public static <K, V> Map<K, V> ask(
      ThreadPools pools, Collection<K> keys, FanOut.Question<K, V> question) {
    return new FanOut<K, V>(pools.clock(), pools.side(), PATIENCE).ask(keys, question);
  }

  private void add(Member member) {
    ProcessInfo process = member.process();
    byPid.put(process.pid(), member);
    children.computeIfAbsent(process.parentPid(), unused -> new ArrayList<>()).add(process);
    if (!member.group().isEmpty()) {
      groups.computeIfAbsent(member.group(), unused -> new ArrayList<>()).add(process);
    }
  }

  /**
   * Whether it is root's, and runs the program of that name. Anybody can give a setuid program the
   * name alone.
   */
  static boolean isDaemon(ProcessInfo process, String name) {
    return SchedulerKind.plainName(process.command()).equals(name)
        && process.uid() == 0
        && SchedulerKind.plainName(Processes.executable(process.pid())).endsWith("/" + name);
  }

  /** Without their forks. */
  public List<ProcessInfo> daemons(String name) {
    List<ProcessInfo> found = new ArrayList<>();
    for (Member member : byPid.values()) {
      ProcessInfo process = member.process();
      Member parent = byPid.get(process.parentPid());
      if (isDaemon(process, name)
          && (parent == null || !parent.process().command().equals(process.command()))) {
        found.add(process);
      }
    }
    return found;
  }

  /** Without its own forks, which have yet to become a job's process or never will. */
  public List<ProcessInfo> childrenOf(ProcessInfo daemon) {
    return children.getOrDefault(daemon.pid(), List.of()).stream()
        .filter(child -> child.uid() != 0 || !child.command().equals(daemon.command()))
        .toList();
  }

  /** These first, and each other after its parent. */
  public Set<ProcessInfo> withDescendants(Collection<ProcessInfo> roots) {
    Set<ProcessInfo> found = new LinkedHashSet<>(roots);
    Deque<ProcessInfo> pending = new ArrayDeque<>(roots);
    while (!pending.isEmpty()) {
      for (ProcessInfo child : children.getOrDefault(pending.remove().pid(), List.of())) {
        if (found.add(child)) {
          pending.add(child);
        }
      }
    }
    return found;
  }

  /** The tasks, and all that share a group with one of them. Their daemon's group is not theirs. */
  public Set<ProcessInfo> withGroups(Collection<ProcessInfo> tasks) {
    Set<ProcessInfo> found = new LinkedHashSet<>(tasks);
    tasks.stream()
        .filter(task -> !groupOf(task.pid()).equals(groupOf(task.parentPid())))
        .map(task -> groupOf(task.pid()))
        .distinct()
        .forEach(group -> found.addAll(groups.getOrDefault(group, List.of())));
    return found;
  }

  public List<ProcessInfo> membersOf(String group) {
    return groups.getOrDefault(group, List.of());
  }

  private String groupOf(int pid) {
    Member member = byPid.get(pid);
    return member == null ? "" : member.group();
  }

  /**
   * A step whose processes are those given, with their descendants. A FUSE daemon is left out: it
   * may serve the container in which the others save.
   */
  public JobStep step(
      String job,
      JobStep.Kind kind,
      Optional<ProcessInfo> supervisor,
      List<ProcessInfo> tasks,
      Collection<ProcessInfo> members,
      Collection<ProcessInfo> reached) {
    List<ProcessInfo> processes =
        withDescendants(members).stream()
            .filter(process -> !Optional.of(process).equals(supervisor))
            .filter(process -> process.pid() != Processes.OWN_PID)
            .filter(process -> tasks.contains(process) || !Processes.servesFuse(process.pid()))
            .sorted(Comparator.comparingLong(process -> process.id().startTicks()))
            .toList();
    String session = tasks.isEmpty() ? "" : Processes.session(tasks.get(0).pid());
    return new JobStep(
        job,
        kind,
        supervisor.map(ProcessInfo::id).orElse(null),
        session.isEmpty() ? 0 : Integer.parseInt(session),
        ids(tasks),
        ids(processes),
        ids(reached));
  }

  private static List<ProcessId> ids(Collection<ProcessInfo> processes) {
    return processes.stream().map(ProcessInfo::id).toList();
  }
}
