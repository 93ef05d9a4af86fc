package lustreguard.scheduler.openpbs;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import lustreguard.linux.ProcessInfo;
import lustreguard.linux.Processes;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.ProcessTree;
import lustreguard.scheduler.SchedulerKind;
import lustreguard.work.ThreadPools;

/** Finds OpenPBS's jobs in /proc. pbs_mom starts each task as a session of its own. */
final class PbsSteps {
  private static final String JOB = "PBS_JOBID";
  private static final String TASK = "PBS_TASKNUM";

  private final ThreadPools pools;
  // The ids as the server gives them, by their numbers.
  private final Map<String, String> ids = new ConcurrentHashMap<>();

  PbsSteps(ThreadPools pools) {
    this.pools = pools;
  }

  void know(List<String> listed) {
    listed.forEach(id -> ids.put(PbsQueue.sequenceOf(id), id));
  }

  /** pbs_mom has other children too, such as its hooks. */
  List<JobStep> find() throws IOException {
    ProcessTree tree = new ProcessTree(pools, Processes::session);
    List<JobStep> steps = new ArrayList<>();
    for (ProcessInfo mom : tree.daemons(SchedulerKind.OPENPBS.nodeDaemon)) {
      Map<String, List<ProcessInfo>> ranks = new LinkedHashMap<>();
      Map<String, ProcessInfo> scripts = new LinkedHashMap<>();
      ProcessTree.ask(
              pools,
              tree.childrenOf(mom),
              child -> Processes.environment(child.pid(), Set.of(JOB, TASK)))
          .forEach(
              (child, variables) -> {
                String given = variables.getOrDefault(JOB, "");
                String id = ids.getOrDefault(PbsQueue.sequenceOf(given), given);
                if (!id.matches("\\d+(\\[\\d+\\])?(\\.[\\w.-]+)?")) {
                  return;
                }
                // The others have eight hexadecimal digits.
                if (variables.getOrDefault(TASK, "1").equals("1")) {
                  scripts.put(id, child);
                } else {
                  ranks.computeIfAbsent(id, unused -> new ArrayList<>()).add(child);
                }
              });
      scripts.forEach((id, leader) -> steps.add(script(id, leader, tree)));
      ranks.forEach((id, tasks) -> steps.add(ranks(id, tasks, mom, scripts.containsKey(id), tree)));
    }
    return steps;
  }

  /** The script is a child of a login shell, with whose end pbs_mom kills the whole session. */
  private static JobStep script(String id, ProcessInfo leader, ProcessTree tree) {
    Set<ProcessInfo> session = tree.withGroups(List.of(leader));
    boolean isLoginShell =
        Processes.arguments(leader.pid()).stream().limit(1).anyMatch(it -> it.startsWith("-"));
    return tree.step(
        id,
        JobStep.Kind.SCRIPT,
        Optional.of(leader).filter(shell -> isLoginShell),
        isLoginShell ? tree.childrenOf(leader) : List.of(leader),
        session,
        session);
  }

  /** On a job's other nodes they get no SIGTERM, and pbs_mom kills them when the script ends. */
  private static JobStep ranks(
      String id,
      List<ProcessInfo> tasks,
      ProcessInfo mom,
      boolean hasScriptHere,
      ProcessTree tree) {
    Set<ProcessInfo> sessions = tree.withGroups(tasks);
    return tree.step(
        id,
        JobStep.Kind.RANKS,
        Optional.of(mom).filter(daemon -> !hasScriptHere),
        tasks,
        sessions,
        hasScriptHere ? sessions : List.of());
  }
}
