package lustreguard.scheduler;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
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
import lustreguard.work.Crew;
import lustreguard.work.FanOut;

/** The node's processes at one time, with who started whom. One that cannot be read is left out. */
final class ProcessTree {
  private static final Duration PATIENCE = Duration.ofMillis(500);

  /** A process, and its session or control group, which it keeps when its parent exits. */
  private record Member(ProcessInfo process, String group) {}

  private final Map<Integer, Member> byPid = new LinkedHashMap<>();
  private final Map<Integer, List<ProcessInfo>> children = new HashMap<>();
  private final Map<String, List<ProcessInfo>> groups = new HashMap<>();

  /** A process's group is "" if it says nothing about whose it is. */
  ProcessTree(Crew crew, IntFunction<String> groupOf) throws IOException {
    List<Integer> pids = Processes.pids().stream().map(Integer::valueOf).toList();
    for (Optional<Member> found :
        ask(crew, pids, pid -> Processes.find(pid).map(it -> new Member(it, groupOf.apply(pid))))
            .values()) {
      found.ifPresent(this::add);
    }
  }

  /** Whatever reads a process's memory may block, and any user can see to it that it does. */
  static <K, V> Map<K, V> ask(Crew crew, Collection<K> keys, FanOut.Question<K, V> question) {
    return new FanOut<K, V>(crew.clock(), crew.side(), PATIENCE).ask(keys, question);
  }

  private void add(Member member) {
    ProcessInfo process = member.process();
    byPid.put(process.pid(), member);
    children.computeIfAbsent(process.parentPid(), unused -> new ArrayList<>()).add(process);
    if (!member.group().isEmpty()) {
      groups.computeIfAbsent(member.group(), unused -> new ArrayList<>()).add(process);
    }
  }

  /** Root's processes of that name, but not their forks. */
  List<ProcessInfo> daemons(String name) {
    List<ProcessInfo> found = new ArrayList<>();
    for (Member member : byPid.values()) {
      ProcessInfo process = member.process();
      Member parent = byPid.get(process.parentPid());
      if (process.command().equals(name)
          && process.uid() == 0
          && (parent == null || !parent.process().command().equals(name))) {
        found.add(process);
      }
    }
    return found;
  }

  /** Without its own forks, which have yet to become a job's process or never will. */
  List<ProcessInfo> childrenOf(ProcessInfo daemon) {
    return children.getOrDefault(daemon.pid(), List.of()).stream()
        .filter(child -> child.uid() != 0 || !child.command().equals(daemon.command()))
        .toList();
  }

  /** These first, and each other after its parent. */
  Set<ProcessInfo> withDescendants(Collection<ProcessInfo> roots) {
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
  Set<ProcessInfo> withGroups(Collection<ProcessInfo> tasks) {
    Set<ProcessInfo> found = new LinkedHashSet<>(tasks);
    tasks.stream()
        .filter(task -> !groupOf(task.pid()).equals(groupOf(task.parentPid())))
        .map(task -> groupOf(task.pid()))
        .distinct()
        .forEach(group -> found.addAll(groups.getOrDefault(group, List.of())));
    return found;
  }

  private String groupOf(int pid) {
    Member member = byPid.get(pid);
    return member == null ? "" : member.group();
  }

  /**
   * A step whose processes are its tasks' groups and descendants. A FUSE daemon is left out: it may
   * serve the container in which the others save.
   */
  JobStep step(
      String job,
      boolean batch,
      ProcessInfo daemon,
      List<ProcessInfo> tasks,
      Collection<ProcessInfo> reached) {
    Map<Boolean, List<ProcessInfo>> launches =
        withDescendants(withGroups(tasks)).stream()
            .filter(process -> !process.equals(daemon) && process.pid() != Processes.OWN_PID)
            .filter(process -> tasks.contains(process) || !Processes.servesFuse(process.pid()))
            .collect(partitioningBy(process -> process.command().equals("srun")));
    return new JobStep(
        job,
        batch,
        daemon.id(),
        ids(tasks),
        ids(requireNonNull(launches.get(false))),
        ids(reached),
        ids(requireNonNull(launches.get(true))));
  }

  private static List<ProcessId> ids(Collection<ProcessInfo> processes) {
    return processes.stream().map(ProcessInfo::id).toList();
  }
}
