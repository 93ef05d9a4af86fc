package lustreguard.release;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import lustreguard.journal.Log;
import lustreguard.record.Step;
import lustreguard.scheduler.Interruption;
import lustreguard.scheduler.Schedulers;
import lustreguard.scheduler.Workload;
import lustreguard.state.SavedJobs;
import lustreguard.state.Saver;
import lustreguard.text.Text;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import org.jspecify.annotations.Nullable;

/**
 * Closes the node, warns the jobs that asked for it, and has all of them requeued. No job gets a
 * SIGTERM before its own turn, or the scheduler would take it for failed, or for done.
 */
final class Handover {
  // A call also reads /proc, before or after the scheduler has had its time, and a node may be
  // short of CPU. Only a call that is stuck takes this long.
  private static final Duration PATIENCE = Schedulers.LIMIT.multipliedBy(4);
  private static final Duration LEAST_PATIENCE = Duration.ofMillis(700);

  /** Each begins once what came before is saved, so that a successor repeats no signal. */
  private enum Stage {
    CLOSE,
    PREPARE,
    WARN,
    AWAIT_CHECKPOINTS,
    /** For the jobs that need not wait for another's warning. Then the wait goes on. */
    REQUEUE_EARLY,
    REQUEUE,
    OVER
  }

  private final Shared shared;
  private final Interruption why;
  private Stage stage;
  private @Nullable Call<Workload> call;
  private @Nullable Moment began;
  private @Nullable Moment warnedAt;
  private @Nullable Moment unsavedSince;
  private @Nullable WarningClocks clocks;
  // The jobs of the requeue that is next or under way, and those that have had an early one tried.
  private Set<String> due = Set.of();
  private final Set<String> tried = new HashSet<>();
  private boolean isReading;
  private boolean isNoted;
  private final List<Step> steps = new ArrayList<>();

  /** Goes on from the workload that the release has, if it has one. */
  Handover(Shared shared, Interruption why, Optional<SavedJobs> earlier, List<Step> earlierSteps) {
    this.shared = shared;
    this.why = why;
    steps.addAll(earlierSteps);
    warnedAt = earlier.flatMap(SavedJobs::warnedAt).orElse(null);
    earlier.ifPresent(saved -> shared.workload = saved.workload());
    stage = earlier.isEmpty() ? Stage.CLOSE : stageFor(shared.workload);
  }

  private Stage stageFor(Workload workload) {
    return switch (workload.stage()) {
      case LISTED, WARNED -> workload.warned().isEmpty() ? Stage.REQUEUE : Stage.PREPARE;
      case OWED, HANDED_OVER -> Stage.OVER;
    };
  }

  /** Progress can be saved only once the release has taken stock. */
  void advance(Tick tick, boolean canSave) {
    began = requireNonNullElse(began, tick.now());
    if (unsavedSince != null && canSave) {
      unsavedSince = null;
      shared.saver.changed();
    }
    if (call != null) {
      if (!call.isDone() && !tick.hasReached(giveUpAt(call))) {
        return;
      }
      accept(call, tick.now());
      call = null;
      advance(tick, canSave);
      return;
    }
    if (stage == Stage.OVER) {
      finish(tick);
    } else if (stage == Stage.AWAIT_CHECKPOINTS) {
      awaitCheckpoints(tick);
      if (stage != Stage.AWAIT_CHECKPOINTS) {
        advance(tick, canSave);
      }
    } else {
      boolean hasRead = hasReadTargets(tick);
      if (isSaved(tick) && hasRead) {
        begin(tick, canSave);
      }
    }
  }

  /** What a process does with a signal is read before the scheduler can send it. */
  private boolean hasReadTargets(Tick tick) {
    if (stage == Stage.WARN) {
      return clocks(tick).hasRead(tick);
    }
    if (!isReading && (stage == Stage.REQUEUE || stage == Stage.REQUEUE_EARLY)) {
      isReading = true;
      shared.signalled.readBeforeSigterm(
          shared.workload.steps().stream()
              .filter(
                  step ->
                      stage == Stage.REQUEUE
                          ? !shared.workload.isHandedOver(step.job())
                          : due.contains(step.job()))
              .flatMap(step -> step.processes().stream())
              .toList());
    }
    return !isReading || shared.signalled.areRead(tick);
  }

  private WarningClocks clocks(Tick tick) {
    if (clocks == null) {
      clocks = new WarningClocks(shared, tick.now());
    }
    return clocks;
  }

  private void begin(Tick tick, boolean canSave) {
    Workload workload = shared.workload;
    Log log = shared.log;
    boolean isYetToWarn = (stage == Stage.PREPARE && warnedAt == null) || stage == Stage.WARN;
    if (isYetToWarn && !isTimeForAWarning(tick.now())) {
      log.info(
          "there is no time for the warning that "
              + Text.count(workload.warned().size(), "job")
              + " asked for");
      shared.workload = workload.withEachJob(job -> job.withWarning(""));
      stage = Stage.REQUEUE;
      advance(tick, canSave);
      return;
    }
    Stage now = stage;
    Set<String> early = due;
    Duration longest =
        tick.now()
            .until(
                shared.budget.warningEndWhileSaving(
                    tick.now(), shared.actions.jobs().checkpointTime()));
    isReading = false;
    call =
        shared.actions.askScheduler(
            jobs ->
                switch (now) {
                  case CLOSE -> jobs.close(why, log);
                  case PREPARE -> jobs.prepareWarning(workload, longest, log);
                  case WARN -> jobs.warn(workload, log);
                  case REQUEUE_EARLY -> jobs.handOverEarly(workload, early, log);
                  default -> jobs.handOver(workload, why, log);
                });
    tick.wakeAt(giveUpAt(call));
  }

  private boolean isTimeForAWarning(Moment now) {
    return now.isBefore(warningEnd(now));
  }

  /** However short the notice, the scheduler gets its time once: without it the jobs are lost. */
  private Moment giveUpAt(Call<Workload> running) {
    Moment wanted = running.started().plus(PATIENCE);
    Moment least = requireNonNull(began).plus(Schedulers.LIMIT).plus(Duration.ofMillis(100));
    // A requeue that is not waited for at all would bring Slurm's SIGTERM on top of the agent's.
    return shared
        .budget
        .beforeReserve(wanted)
        .orLater(least)
        .orLater(running.started().plus(LEAST_PATIENCE));
  }

  private void accept(Call<Workload> ended, Moment now) {
    String problem = ended.problem().orElse("no answer in time");
    Workload before = shared.workload;
    switch (stage) {
      case CLOSE -> {
        shared.workload =
            ended.value().orElse(Workload.skipped("none", problem).at(Workload.Stage.OWED));
        stage = stageFor(shared.workload);
      }
      case PREPARE -> {
        shared.workload = ended.value().orElse(before).at(Workload.Stage.WARNED);
        stage = warnedAt == null ? Stage.WARN : Stage.AWAIT_CHECKPOINTS;
        warnedAt = requireNonNullElse(warnedAt, now);
      }
      case WARN -> {
        shared.workload = ended.value().orElse(before);
        warnedAt = now;
        stage = Stage.AWAIT_CHECKPOINTS;
      }
      case REQUEUE_EARLY -> {
        shared.workload = ended.value().orElse(before);
        stage = Stage.AWAIT_CHECKPOINTS;
      }
      default -> {
        shared.workload =
            ended.value().orElse(before.withNode(before.closed(), problem).at(Workload.Stage.OWED));
        stage = Stage.OVER;
      }
    }
    if (shared.workload.closed() || !shared.workload.steps().isEmpty()) {
      unsavedSince = requireNonNullElse(unsavedSince, now);
    }
  }

  private boolean isSaved(Tick tick) {
    if (shared.workload.jobs().isEmpty()) {
      return true;
    }
    return unsavedSince == null
        ? shared.saver.isSettled(tick)
        : tick.hasReached(requireNonNull(began).plus(Saver.PATIENCE));
  }

  private Moment warningEnd(Moment warned) {
    return shared.budget.warningEnd(warned, shared.actions.jobs().checkpointTime().length());
  }

  private void awaitCheckpoints(Tick tick) {
    Workload workload = shared.workload;
    shared.hasWarned = true;
    if (!isNoted) {
      isNoted = true;
      shared.noteHandedOverJobs(tick.now());
    }
    Set<String> over = clocks(tick).over(requireNonNull(warnedAt), tick);
    if (workload.warned().stream().allMatch(job -> over.contains(job.id()))) {
      addStep("warning", requireNonNull(warnedAt), tick.now());
      stage = Stage.REQUEUE;
      return;
    }
    due =
        over.stream()
            .filter(job -> !workload.isHandedOver(job) && !tried.contains(job))
            .collect(toSet());
    if (tried.addAll(due)) {
      isNoted = false;
      stage = Stage.REQUEUE_EARLY;
    }
  }

  private void finish(Tick tick) {
    if (!shared.isHandedOver()) {
      addStep("scheduler", requireNonNull(began), tick.now());
      shared.handedOver(tick.now());
    }
  }

  private void addStep(String name, Moment from, Moment to) {
    if (steps.stream().noneMatch(step -> step.name().equals(name))) {
      steps.add(0, Step.of(name, shared.start, from, to));
    }
  }

  /** Whether no call of its own is under way. */
  boolean isStill(Tick tick) {
    return call == null || call.isSettled(tick, PATIENCE);
  }

  /** Empty until there is something that a successor must know. */
  Optional<SavedJobs> saved(boolean asked, List<String> askedJobs) {
    return stage == Stage.CLOSE
        ? Optional.empty()
        : Optional.of(
            new SavedJobs(
                shared.workload, warnedAt == null ? null : warnedAt.nanos(), asked, askedJobs));
  }

  List<Step> steps() {
    return List.copyOf(steps);
  }
}
