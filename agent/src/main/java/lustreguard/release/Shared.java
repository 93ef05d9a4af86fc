package lustreguard.release;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import lustreguard.flush.FlushActions;
import lustreguard.journal.Log;
import lustreguard.kernel.Holder;
import lustreguard.kernel.Role;
import lustreguard.linux.ProcessId;
import lustreguard.linux.Signal;
import lustreguard.scheduler.Workload;
import lustreguard.state.SavedFileSystem;
import lustreguard.state.Saver;
import lustreguard.time.Budget;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;

/** What the file systems of one release have in common. */
final class Shared {
  final Actions actions;
  final FlushActions flushActions;
  final Budget budget;
  final Saver saver;
  final Log log;
  final Moment start;

  /** So that a holder of two file systems is asked once. */
  final Set<ProcessId> asked = new HashSet<>();

  private final List<Call<Map<ProcessId, Boolean>>> sigterms = new ArrayList<>();

  /** Other file systems' mounts that an unmount may take along, by mount point. */
  final Map<String, SavedFileSystem> displaced = new LinkedHashMap<>();

  /** The scheduler's jobs, as last known. */
  Workload workload = Workload.NONE;

  /** Whether the scheduler has been told, or given up on, so that holders may be asked. */
  boolean isHandedOver;

  /** Hooks or jobs are at work. They may want a file system that they do not hold now. */
  boolean isGraceHeldOpen;

  private final Set<ProcessId> jobProcesses = new LinkedHashSet<>();
  private Set<ProcessId> leftToScheduler = Set.of();
  private final Set<Integer> pidsLeftToScheduler = new HashSet<>();

  /** The deadline against which unwritten data may be given up, if there is one. */
  Optional<Moment> abandonBy = Optional.empty();

  boolean maySweep;

  Shared(
      Actions actions,
      FlushActions flushActions,
      Budget budget,
      Saver saver,
      Log log,
      Moment start) {
    this.actions = actions;
    this.flushActions = flushActions;
    this.budget = budget;
    this.saver = saver;
    this.log = log;
    this.start = start;
  }

  Call<Map<ProcessId, Boolean>> signal(List<ProcessId> processes, Signal signal) {
    Call<Map<ProcessId, Boolean>> call = actions.signal(processes, signal);
    if (signal == Signal.SIGTERM) {
      sigterms.add(call);
    }
    return call;
  }

  /** One that was to be asked may have ended first, and an earlier agent may have died first. */
  boolean hasSigtermReached(ProcessId process) {
    return sigterms.stream()
        .anyMatch(
            call -> call.isDone() && call.value().orElse(Map.of()).getOrDefault(process, false));
  }

  /** Settles who signals each of the jobs' processes. */
  void handedOver() {
    isHandedOver = true;
    workload.steps().forEach(step -> jobProcesses.addAll(step.processes()));
    leftToScheduler = workload.leftToScheduler();
    leftToScheduler.forEach(process -> pidsLeftToScheduler.add(process.pid()));
  }

  /** What a job has started since the scheduler's SIGTERM may be its checkpoint. */
  boolean isLeftToScheduler(Holder holder) {
    return leftToScheduler.contains(holder.id())
        || (!jobProcesses.contains(holder.id())
            && (holder.role() == Role.SCHEDULED_JOB
                || (holder.role() == Role.ORDINARY
                    && pidsLeftToScheduler.contains(holder.process().parentPid()))));
  }

  /** Each before its children, so that no script goes on to its next command. */
  List<ProcessId> jobProcessesToAsk() {
    return jobProcesses.stream().filter(process -> !leftToScheduler.contains(process)).toList();
  }

  boolean isGraceOver(Tick tick) {
    return tick.hasReached(budget.graceEnd(tick.now()));
  }
}
