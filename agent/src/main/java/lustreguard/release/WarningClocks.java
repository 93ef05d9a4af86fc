package lustreguard.release;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import lustreguard.linux.Disposition;
import lustreguard.linux.ProcessId;
import lustreguard.linux.Signal;
import lustreguard.linux.SignalTarget;
import lustreguard.scheduler.ListedJob;
import lustreguard.scheduler.Workload;
import lustreguard.time.GracePeriod;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import org.jspecify.annotations.Nullable;

/** Says of each job when the time after its warning is over. A job with no warning has none. */
final class WarningClocks {
  private static final Duration PATIENCE = Duration.ofMillis(500);
  private static final Duration ASK_THE_CONTROLLER = Duration.ofMillis(250);
  // A script may have a last step once its ranks have saved, such as a rename.
  private static final Duration AFTER_THE_SAVERS = Duration.ofSeconds(1);

  private final Shared shared;
  // By the number of the signal.
  private final Map<Integer, Call<Map<ProcessId, SignalTarget>>> readings = new HashMap<>();
  private final GroupExitWatch<String> tasks;
  private final GroupExitWatch<String> savers;
  private final Map<String, Moment> lastSeenSaving = new HashMap<>();
  private final Set<String> endedElsewhere = new HashSet<>();
  private final Set<String> over = new HashSet<>();
  private @Nullable Call<Set<String>> elsewhere;
  private boolean isWatching;

  /** Begins to read what the jobs' processes will do with their warnings. */
  WarningClocks(Shared shared, Moment now) {
    this.shared = shared;
    tasks = new GroupExitWatch<>(shared.actions, now);
    savers = new GroupExitWatch<>(shared.actions, now);
    Map<Integer, List<ProcessId>> targets = new HashMap<>();
    for (ListedJob job : shared.workload.warned()) {
      targets
          .computeIfAbsent(job.warningSignal(), unused -> new ArrayList<>())
          .addAll(shared.workload.targetsOfWarning(job));
    }
    targets.forEach(
        (signal, ids) -> readings.put(signal, shared.actions.readSignalTargets(ids, signal)));
  }

  /** Whether the warnings may go out. A handler may hide itself once it runs. */
  boolean hasRead(Tick tick) {
    return readings.values().stream().allMatch(reading -> reading.isSettled(tick, PATIENCE));
  }

  /** The ids of the jobs whose time is over, or that have finished. */
  Set<String> over(Moment warned, Tick tick) {
    Workload workload = shared.workload;
    if (!isWatching && hasRead(tick)) {
      isWatching = true;
      workload.warned().forEach(job -> watch(job, tick.now()));
    }
    tasks.advance(tick);
    savers.advance(tick);
    askAfterThoseElsewhere(tick);
    GracePeriod period = shared.actions.jobs().checkpointTime();
    Moment everybodys = shared.budget.warningEnd(warned, period.length());
    Moment latest = shared.budget.warningEndWhileSaving(warned, period);
    for (ListedJob job : workload.jobs()) {
      if (over.contains(job.id())) {
        continue;
      }
      if (!job.hasWarning()
          || workload.early().contains(job.id())
          || (isWatching && hasFinished(job))) {
        over.add(job.id());
      } else if (tick.hasReached(latest) || (!isSaving(job, tick) && tick.hasReached(everybodys))) {
        shared.log.info("the time for checkpoints is over for job " + job.id());
        over.add(job.id());
      }
    }
    return Set.copyOf(over);
  }

  private void watch(ListedJob job, Moment now) {
    Workload workload = shared.workload;
    tasks.add(
        job.id(),
        workload.stepsOf(job).stream().flatMap(step -> step.tasks().stream()).toList(),
        now);
    Map<ProcessId, SignalTarget> read =
        Optional.ofNullable(readings.get(job.warningSignal()))
            .flatMap(Call::value)
            .orElse(Map.of());
    List<ProcessId> maySave = new ArrayList<>();
    for (ProcessId id : workload.targetsOfWarning(job)) {
      SignalTarget target = read.get(id);
      if (target == null) {
        maySave.add(id);
      } else if (target.disposition() == Disposition.HANDLED) {
        maySave.add(id);
        SignalledProcess process = shared.signalled.of(id);
        process.handledWarning = true;
        process.isUnwitnessed = false;
        if (job.warningSignal() == Signal.SIGTERM.number) {
          shared.signalled.read(id, target, true);
        }
      }
    }
    savers.add(job.id(), maySave, now);
  }

  /** Its script has exited, or Slurm says so of one on another node. */
  private boolean hasFinished(ListedJob job) {
    return !tasks.isRunning(job.id()) && !mayRunElsewhere(job);
  }

  private boolean mayRunElsewhere(ListedJob job) {
    return shared.workload.scriptOf(job).isEmpty() && !endedElsewhere.contains(job.id());
  }

  /**
   * A warning that went to other nodes alone cannot be judged here, and the job has outlived it.
   */
  private boolean isSaving(ListedJob job, Tick tick) {
    if (!isWatching
        || savers.isRunning(job.id())
        || shared.workload.targetsOfWarning(job).isEmpty()) {
      lastSeenSaving.put(job.id(), tick.now());
    }
    Moment last = lastSeenSaving.get(job.id());
    return last != null && !tick.hasReached(last.plus(AFTER_THE_SAVERS));
  }

  private void askAfterThoseElsewhere(Tick tick) {
    if (elsewhere != null) {
      elsewhere.value().ifPresent(endedElsewhere::addAll);
    }
    if (!isWatching
        || (elsewhere != null
            && !(elsewhere.isDone()
                && tick.hasReached(elsewhere.started().plus(ASK_THE_CONTROLLER))))) {
      return;
    }
    List<ListedJob> jobs =
        shared.workload.warned().stream()
            .filter(
                job ->
                    !over.contains(job.id()) && !tasks.isRunning(job.id()) && mayRunElsewhere(job))
            .toList();
    elsewhere =
        jobs.isEmpty() ? null : shared.actions.askScheduler(control -> control.thoseEnded(jobs));
  }
}
