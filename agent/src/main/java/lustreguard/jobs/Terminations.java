package lustreguard.jobs;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import lustreguard.linux.Disposition;
import lustreguard.linux.Pause;
import lustreguard.linux.ProcessId;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.Scheduler;
import lustreguard.scheduler.Warning;
import lustreguard.state.SavedJob;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;

/**
 * Takes each job from its turn for SIGTERM to its end, and says when its requeue is due.
 *
 * <p>A requeue makes the scheduler signal the job in its own way, and kill it after its own time.
 * So a job that is going to save is signalled by the agent, with its exit hidden from the
 * scheduler, and is requeued afterwards. Any other is requeued first.
 */
final class Terminations {
  private static final Duration FRESH_ENOUGH = Duration.ofSeconds(1);

  /** One of a job's steps, or with -1 the whole job. */
  private record Part(NodeJob job, int step) {}

  private final Context context;
  private final Sigterms sigterms;
  private final SaveWatch saves;
  private final Dependants dependants;
  private final GroupExitWatch<Part> exits;
  private final Map<NodeJob, Call<JobActions.Reading>> calls = new HashMap<>();
  private final Map<NodeJob, JobActions.Reading> readings = new HashMap<>();
  private final Set<NodeJob> running = new LinkedHashSet<>();
  // Those that wait for the scheduler, each with since when it could have answered.
  private final Map<NodeJob, Moment> orderedAt = new HashMap<>();
  // Those that an earlier agent has signalled.
  private final Set<NodeJob> resumed = new HashSet<>();
  private int begun;
  private Moment lastBegunAt;

  Terminations(
      Context context, Sigterms sigterms, SaveWatch saves, Dependants dependants, Moment now) {
    this.context = context;
    this.sigterms = sigterms;
    this.saves = saves;
    this.dependants = dependants;
    exits = new GroupExitWatch<>(context.actions(), context.signalled(), now);
    lastBegunAt = now;
    for (NodeJob job : context.jobs().all()) {
      if (job.phase() == SavedJob.Phase.TERMINATING) {
        resumed.add(job);
      }
      if (job.phase().compareTo(SavedJob.Phase.READING) >= 0) {
        job.scriptsSupervisor()
            .filter(it -> job.firstSignalAt != null)
            .ifPresent(job.heldExits::add);
        job.enter(SavedJob.Phase.READING, now);
      }
    }
  }

  void advance(Tick tick) {
    read(tick);
    context.jobs().in(SavedJob.Phase.READING).forEach(job -> decide(job, tick));
    context.jobs().in(SavedJob.Phase.ORDERING).forEach(job -> awaitScheduler(job, tick));
    exits.advance(tick);
  }

  private void read(Tick tick) {
    List<NodeJob> unread = new ArrayList<>();
    for (NodeJob job : context.jobs().in(SavedJob.Phase.READING)) {
      // A warning may have started processes, or ended them.
      Moment since = job.warnedAt == null ? job.phaseBegan().minus(FRESH_ENOUGH) : job.phaseBegan();
      if (!calls.containsKey(job) && context.jobs().hasSearchedSince(since, tick)) {
        unread.add(job);
      }
    }
    if (!unread.isEmpty()) {
      Call<JobActions.Reading> call =
          context
              .actions()
              .readForSigterm(unread.stream().flatMap(job -> job.processes().stream()).toList());
      unread.forEach(job -> calls.put(job, call));
    }
  }

  private void decide(NodeJob job, Tick tick) {
    Call<JobActions.Reading> call = calls.get(job);
    if (call == null || !call.isSettled(tick, JobActions.READING_PATIENCE)) {
      return;
    }
    if (!readings.containsKey(job)) {
      accept(job, job.withHiddenHandlers(call.value().orElse(JobActions.Reading.NONE)));
    }
    if (!context.pauses().areSettled(job.wantedPauses())) {
      return;
    }
    if (job.requeue == SavedJob.Requeue.NOT_DUE && !resumed.contains(job) && !isToSaveFirst(job)) {
      job.makeRequeueDue(tick.now());
    }
    if (job.requeue != SavedJob.Requeue.NOT_DUE
        && context.actions().options().requeue()
        && !resumed.contains(job)) {
      job.isSignalledByScheduler |=
          job.requeue == SavedJob.Requeue.ACCEPTED || job.requeue == SavedJob.Requeue.REQUEUED;
      job.enter(SavedJob.Phase.ORDERING, tick.now());
      context.saver().changed();
    } else {
      begin(job, tick);
    }
  }

  /** The scheduler kills all of a step once its tasks have exited, as a shell does on SIGTERM. */
  private void accept(NodeJob job, JobActions.Reading reading) {
    readings.put(job, reading);
    for (ProcessId id : job.processes()) {
      Optional.ofNullable(reading.targets().get(id))
          .ifPresent(target -> context.signalled().read(id, target, true));
    }
    if (!all(job, Disposition.DEFAULT)) {
      job.steps.forEach(
          step -> Optional.ofNullable(step.supervisor()).ifPresent(job.heldExits::add));
    } else if (!job.listed.rerunnable() || !context.node().isClosed()) {
      job.scriptsSupervisor().filter(it -> job.requeue.isOpen()).ifPresent(job.heldExits::add);
    }
  }

  /** Whether each of its own processes that is still there does this with SIGTERM. */
  private boolean all(NodeJob job, Disposition... wanted) {
    return job.processes().stream()
        .map(context.signalled()::of)
        .allMatch(
            process ->
                process.hasEnded
                    || process.isLauncher
                    || Arrays.asList(wanted).contains(process.disposition));
  }

  private boolean isToSaveFirst(NodeJob job) {
    if (!context.node().isClosed()) {
      return true;
    }
    boolean hasSavers = !all(job, Disposition.DEFAULT, Disposition.IGNORED);
    // Only the scheduler's signal gets to the job's other nodes.
    boolean isAllHere = job.listed.nodes() <= 1 && job.isExitHeld(context.pauses());
    if (!job.listed.rerunnable()) {
      // After a restart the node may be known as closed before its scheduler is found again.
      return isAllHere
          || context.node().scheduler().filter(it -> it.kind().failsJobsWithTheirNode()).isEmpty();
    }
    return hasSavers && (isAllHere || job.warning.filter(Warning::isSigterm).isPresent());
  }

  private void awaitScheduler(NodeJob job, Tick tick) {
    if (job.isSignalledByScheduler || !job.awaitsScheduler() || all(job)) {
      if (job.isSignalledByScheduler && !areSignalsHeld(job)) {
        job.steps.stream()
            .flatMap(step -> step.reached().stream())
            .filter(id -> !context.signalled().of(id).hasEnded)
            .forEach(id -> sigterms.note(id, true));
      } else if (!job.successor.isEmpty()) {
        // It stays on the node, whose clearing would send it a second SIGTERM.
        holdSignals(job);
      }
      begin(job, tick);
      return;
    }
    // One that only the node's end can signal waits for the warnings of the others.
    if (!job.listed.rerunnable()
        && context.jobs().all().stream().anyMatch(Terminations::isBeforeItsTurn)) {
      return;
    }
    Moment since = orderedAt.computeIfAbsent(job, unused -> tick.now());
    Moment giveUp =
        context
            .budget()
            .beforeReserve(since.plus(Scheduler.LIMIT))
            .orLater(since.plus(FRESH_ENOUGH));
    if (tick.hasReached(giveUp)) {
      // An order that has timed out may still be carried out, and must add no SIGTERM then.
      job.scriptsSupervisor().ifPresent(job.heldExits::add);
      holdSignals(job);
      if (context.pauses().areSettled(job.wantedPauses())) {
        begin(job, tick);
      }
    }
  }

  static boolean isBeforeItsTurn(NodeJob job) {
    return job.phase().compareTo(SavedJob.Phase.WARNED) <= 0;
  }

  /** slurmd signals a job's steps in turn, so it is enough that the script's does not answer. */
  private void holdSignals(NodeJob job) {
    if (context.node().canHoldSignals()) {
      for (JobStep step : job.script().map(List::of).orElse(job.steps)) {
        Optional.ofNullable(step.supervisor())
            .filter(job.heldExits::contains)
            .ifPresent(job.heldSignals::add);
      }
    }
  }

  private boolean areSignalsHeld(NodeJob job) {
    return job.heldSignals.stream()
        .anyMatch(it -> context.pauses().isInForce(new Pause(it, Pause.Threads.ALL_BUT_MAIN)));
  }

  private void begin(NodeJob job, Tick tick) {
    boolean isUnseenByScheduler = job.isExitHeld(context.pauses()) || job.isSignalledByScheduler;
    if (!all(job)
        && job.requeue == SavedJob.Requeue.NOT_DUE
        && !isUnseenByScheduler
        && !dependants.arePutOff(job, tick)) {
      return;
    }
    if (!job.isSignalledByScheduler && !all(job)) {
      job.noteFirstSignal(tick.wallTime());
    }
    JobActions.Reading reading = requireNonNull(readings.remove(job));
    calls.remove(job);
    List<SigtermPlan.Member> members = new ArrayList<>();
    for (JobStep step : job.steps) {
      Optional<ProcessId> supervisor = Optional.ofNullable(step.supervisor());
      supervisor.map(context.signalled()::of).ifPresent(process -> spare(process, job));
      boolean isSheltered =
          supervisor
              .filter(it -> context.pauses().isInForce(new Pause(it, Pause.Threads.MAIN)))
              .isPresent();
      Set<ProcessId> reached = Set.copyOf(step.reached());
      for (ProcessId id : step.processes()) {
        context.signalled().of(id).job = job.id;
        context.signalled().startClock(id, tick.now());
        boolean isNew = job.firstSignalAt != null && !job.beforeFirstSignal.contains(id);
        members.add(
            Sigterms.member(
                id,
                reading,
                step.kind() == JobStep.Kind.RANKS,
                reached.contains(id),
                isSheltered,
                isNew));
      }
    }
    sigterms.terminateJob(job.id, members, tick);
    watch(job, tick);
    job.enter(SavedJob.Phase.TERMINATING, tick.now());
    running.add(job);
    begun++;
    lastBegunAt = tick.now();
    context.saver().changed();
  }

  /** OpenPBS's is the job's login shell, which may hold a file system. */
  private static void spare(SignalledProcess supervisor, NodeJob job) {
    supervisor.job = job.id;
    supervisor.isLauncher = true;
    supervisor.sigterm = SignalledProcess.Sigterm.NEVER;
  }

  /** A launcher ends only once the scheduler has seen its ranks do so. */
  private void watch(NodeJob job, Tick tick) {
    SignalledProcesses signalled = context.signalled();
    exits.add(
        new Part(job, -1),
        job.processes().stream()
            .filter(id -> signalled.of(id).sigterm != SignalledProcess.Sigterm.NEVER)
            .toList(),
        tick);
    for (int i = 0; i < job.steps.size(); i++) {
      JobStep step = job.steps.get(i);
      if (step.kind() != JobStep.Kind.SCRIPT && !job.heldExits.isEmpty()) {
        exits.add(
            new Part(job, i),
            step.processes().stream().filter(id -> !signalled.of(id).isLauncher).toList(),
            tick);
      }
    }
  }

  /** After the savers have been judged in this turn. */
  void seeOut(Tick tick) {
    boolean isNodeWanted = isNodeWantedByAnother();
    for (NodeJob job : List.copyOf(running)) {
      if (job.endedAt == null && (!exits.isRunning(new Part(job, -1)) || isKilled(job))) {
        job.endedAt = tick.now();
        doubtTheSavers(job, tick.now());
      }
      if (job.requeue == SavedJob.Requeue.NOT_DUE) {
        awaitSave(job, isNodeWanted, tick);
      }
      if (!job.heldExits.isEmpty()) {
        letGo(job);
      }
      if (job.endedAt != null
          && job.heldExits.isEmpty()
          && job.requeue != SavedJob.Requeue.NOT_DUE) {
        running.remove(job);
      }
    }
  }

  /** The record must not be made before its requeue only because its end has yet to be seen. */
  private boolean isKilled(NodeJob job) {
    boolean isAnyKilled = false;
    for (JobStep step : job.steps) {
      for (ProcessId id : step.processes()) {
        SignalledProcess process = context.signalled().of(id);
        if (process.isAwaited() && process.sigterm != SignalledProcess.Sigterm.NEVER) {
          return false;
        }
        isAnyKilled |= process.wasKilled;
      }
    }
    return isAnyKilled;
  }

  /** One that only the clearing of the node signals, or that may have asked to outlive it. */
  private boolean isNodeWantedByAnother() {
    return context.node().canHoldSignals()
        && context.jobs().all().stream().noneMatch(Terminations::isBeforeItsTurn)
        && context.jobs().all().stream()
            .anyMatch(
                job -> job.requeue == SavedJob.Requeue.DUE && Requeues.needsTheNodeCleared(job));
  }

  private void awaitSave(NodeJob job, boolean isNodeWanted, Tick tick) {
    boolean isOver =
        job.endedAt != null
            || (tick.hasReached(context.budget().ownGraceEnd(job.phaseBegan()))
                && !saves.isSaving(job.id)
                && sigterms.areSettled(tick)
                && !hasDeferredWithTime(job));
    if (!isOver && !isNodeWanted) {
      return;
    }
    if (job.endedAt == null) {
      holdSignals(job);
    }
    if (context.pauses().areSettled(job.wantedPauses()) && (isOver || areSignalsHeld(job))) {
      job.makeRequeueDue(tick.now());
      leaveDeferredToScheduler(job);
      context.saver().changed();
    }
  }

  /** The requeue brings them the scheduler's SIGTERM, so the agent's would be their second. */
  private void leaveDeferredToScheduler(NodeJob job) {
    if (context.node().isClosed() && job.listed.rerunnable() && !areSignalsHeld(job)) {
      job.steps.stream()
          .flatMap(step -> step.reached().stream())
          .map(context.signalled()::of)
          .filter(process -> process.sigterm == SignalledProcess.Sigterm.DEFERRED)
          .forEach(process -> process.sigterm = SignalledProcess.Sigterm.NEVER);
    }
  }

  /** Its savers have just ended, and the others are about to have their turn. */
  private boolean hasDeferredWithTime(NodeJob job) {
    return job.processes().stream().anyMatch(saves::isSpared);
  }

  /** After the scheduler's own time, a process that has gone may have been killed unseen. */
  private void doubtTheSavers(NodeJob job, Moment now) {
    if (job.isSignalledByScheduler
        && !areSignalsHeld(job)
        && context.node().scheduler().isPresent()
        && !now.isBefore(job.requeueDueAt.plus(context.scheduler().kind().killDelay()))) {
      job.processes().stream()
          .map(context.signalled()::of)
          .filter(process -> process.disposition == Disposition.HANDLED)
          .forEach(process -> process.isUnwitnessed = true);
    }
  }

  private void letGo(NodeJob job) {
    Set<ProcessId> needed = new HashSet<>();
    for (int i = 0; i < job.steps.size(); i++) {
      JobStep step = job.steps.get(i);
      boolean isNeeded =
          step.kind() == JobStep.Kind.SCRIPT
              ? job.endedAt == null || job.requeue.compareTo(SavedJob.Requeue.ACCEPTED) < 0
              : exits.isRunning(new Part(job, i));
      Optional.ofNullable(step.supervisor()).filter(it -> isNeeded).ifPresent(needed::add);
    }
    job.heldExits.retainAll(needed);
    job.heldSignals.retainAll(needed);
  }

  boolean isAnyRunning() {
    return running.stream().anyMatch(job -> job.endedAt == null);
  }

  int begun() {
    return begun;
  }

  Moment lastBegunAt() {
    return lastBegunAt;
  }
}
