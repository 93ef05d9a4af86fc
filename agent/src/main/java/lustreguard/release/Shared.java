package lustreguard.release;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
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
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.Workload;
import lustreguard.state.SavedFileSystem;
import lustreguard.state.Saver;
import lustreguard.time.Budget;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import org.jspecify.annotations.Nullable;

/** What the file systems of one release have in common. */
final class Shared {
  final Actions actions;
  final FlushActions flushActions;
  final Budget budget;
  final Saver saver;
  final Log log;
  final Moment start;
  final SignalledProcesses signalled;
  final SaveWatch saves;
  final OpenFiles files;

  /** So that a holder of two file systems is asked once. */
  final Set<ProcessId> asked = new HashSet<>();

  private final List<Call<Map<ProcessId, Boolean>>> sigterms = new ArrayList<>();

  /** Other file systems' mounts that an unmount may take along, by mount point. */
  final Map<String, SavedFileSystem> displaced = new LinkedHashMap<>();

  /** The scheduler's jobs, as last known. */
  Workload workload = Workload.NONE;

  /** Whether any job has had a warning, during which the others' clocks run. */
  boolean hasWarned;

  /** Hooks or jobs are at work. They may want a file system that they do not hold now. */
  boolean isGraceHeldOpen;

  private @Nullable Moment handedOverAt;
  private Moment lastHandover;
  private final List<JobStep> handedOverSteps = new ArrayList<>();
  private final Set<String> handedOverJobs = new HashSet<>();
  private final Set<ProcessId> jobProcesses = new HashSet<>();
  private final Set<ProcessId> leftToScheduler = new HashSet<>();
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
      Moment start,
      OpenFiles files) {
    this.actions = actions;
    this.flushActions = flushActions;
    this.budget = budget;
    this.saver = saver;
    this.log = log;
    this.start = start;
    lastHandover = start;
    signalled = new SignalledProcesses(actions, saver);
    saves = new SaveWatch(actions, budget, signalled, start);
    this.files = files;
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

  /** Starts the clocks of the jobs whose turn has come, and settles who signals their processes. */
  void noteHandedOverJobs(Moment now) {
    Set<ProcessId> left = workload.leftToScheduler();
    List<JobStep> steps =
        workload.steps().stream()
            .filter(
                step -> workload.isHandedOver(step.job()) && !handedOverJobs.contains(step.job()))
            .toList();
    for (JobStep step : steps) {
      lastHandover = now;
      handedOverSteps.add(step);
      handedOverJobs.add(step.job());
      step.processes().forEach(id -> signalled.asked(id, now).job = step.job());
      for (ProcessId id : step.launchers()) {
        signalled.of(id).job = step.job();
        signalled.of(id).isLauncher = true;
      }
      for (ProcessId id : step.withLaunchers()) {
        jobProcesses.add(id);
        if (left.contains(id)) {
          leftToScheduler.add(id);
          pidsLeftToScheduler.add(id.pid());
        }
      }
    }
  }

  /** The scheduler has been told of every job, or given up on. */
  void handedOver(Moment now) {
    handedOverAt = now;
    noteHandedOverJobs(now);
  }

  boolean isHandedOver() {
    return handedOverAt != null;
  }

  /** In the order of their turns, each with the processes that it had then. */
  List<JobStep> handedOverSteps() {
    return handedOverSteps;
  }

  Moment lastHandover() {
    return lastHandover;
  }

  /** Whether holders may be asked: all of them, or those that belong to no warned job. */
  boolean mayAskHolders() {
    return hasWarned || isHandedOver();
  }

  boolean isOfHandedOverJob(Holder holder) {
    return jobProcesses.contains(holder.id());
  }

  /** Those that are not to wait for a job's warning, nor may be a checkpoint that one began. */
  List<Holder> thoseToAskNow(List<Holder> holders) {
    if (!hasWarned) {
      return holders;
    }
    Set<ProcessId> listed = new HashSet<>();
    workload.steps().forEach(step -> listed.addAll(step.withLaunchers()));
    return holders.stream()
        .filter(
            holder ->
                isOfHandedOverJob(holder)
                    || (!listed.contains(holder.id()) && holder.role() != Role.SCHEDULED_JOB))
        .toList();
  }

  boolean isLeftToScheduler(ProcessId process) {
    return leftToScheduler.contains(process);
  }

  /** What a job has started since the scheduler's SIGTERM may be its checkpoint. */
  boolean isLeftToScheduler(Holder holder) {
    return isLeftToScheduler(holder.id())
        || (!isOfHandedOverJob(holder)
            && (holder.role() == Role.SCHEDULED_JOB
                || (holder.role() == Role.ORDINARY
                    && pidsLeftToScheduler.contains(holder.process().parentPid()))));
  }

  /** When the time that everybody has ends for a process that was asked during others' warnings. */
  Optional<Moment> earlyGraceEnd(ProcessId id) {
    return signalled
        .find(id)
        .map(process -> process.askedAt)
        .filter(at -> handedOverAt == null || at.isBefore(handedOverAt))
        .map(budget::ownGraceEnd);
  }

  /** Whether the time that everybody has is over, for the last to be asked too. */
  boolean isGraceOver(Tick tick) {
    return isHandedOver() && tick.hasReached(budget.graceEnd(tick.now()));
  }
}
