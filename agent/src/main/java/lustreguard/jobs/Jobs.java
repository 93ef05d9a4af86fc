package lustreguard.jobs;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import lustreguard.journal.Log;
import lustreguard.linux.Pause;
import lustreguard.linux.ProcessId;
import lustreguard.node.Holder;
import lustreguard.node.Role;
import lustreguard.record.SchedulerReport;
import lustreguard.record.Step;
import lustreguard.scheduler.Interruption;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.SchedulerKind;
import lustreguard.scheduler.Warning;
import lustreguard.state.Progress;
import lustreguard.state.SavedJob;
import lustreguard.state.SavedJobs;
import lustreguard.state.Saver;
import lustreguard.time.Budget;
import lustreguard.time.Moment;
import lustreguard.time.NoticeTimes;
import lustreguard.time.Tick;
import org.jspecify.annotations.Nullable;

/**
 * One release's dealings with the scheduler and its jobs, and the SIGTERM of every other holder.
 * Each job goes through the phases of {@link SavedJob.Phase} on a clock of its own.
 */
public final class Jobs {

  /**
   * What a release begins with.
   *
   * @param resumed the progress of the release that this one goes on with
   * @param saved that, or the progress of any other release
   */
  public record Start(
      Interruption why,
      boolean tellScheduler,
      Optional<Progress> resumed,
      Optional<Progress> saved,
      Moment began) {}

  private final Context context;
  private final Moment start;
  private final Moment began;
  private final Sigterms sigterms;
  private final SaveWatch saves;
  private final Dependants dependants;
  private final Warnings warnings;
  private final Terminations terminations;
  private final OwnerNotes notes;
  private final Requeues requeues;
  private final Map<String, String> earlierFates = new HashMap<>();
  private final List<Step> steps = new ArrayList<>();
  private Moment lastChange;
  private @Nullable Moment handedOverAt;
  private @Nullable Moment stoppedAt;
  private boolean hasWarned;

  public Jobs(JobActions actions, Start from, Budget budget, Saver saver, Log log, Moment now) {
    start = from.began();
    began = now;
    lastChange = now;
    Optional<SavedJobs> earlier =
        from.resumed()
            .flatMap(Progress::savedJobs)
            .or(() -> Optional.of(SavedJobs.NONE).filter(none -> !from.tellScheduler()));
    SignalledProcesses signalled = new SignalledProcesses(saver);
    from.saved().ifPresent(progress -> inherit(progress, signalled));
    from.resumed().ifPresent(progress -> steps.addAll(progress.steps()));
    from.resumed()
        .ifPresent(
            progress ->
                progress.scheduler().jobs().forEach(job -> earlierFates.put(job.id(), job.fate())));
    NodeDrain node =
        new NodeDrain(actions, from.why(), budget.forListingJobs(now), earlier, saver, log, now);
    JobList jobs =
        new JobList(actions, node, earlier.map(SavedJobs::jobs).orElse(List.of()), saver, log, now);
    Pauses pauses = new Pauses(actions, log);
    context = new Context(actions, budget, node, jobs, pauses, signalled, saver, log);
    sigterms = new Sigterms(actions, signalled, pauses, saver, log, now);
    saves = new SaveWatch(actions, budget, signalled, now);
    dependants = new Dependants(context, earlier.map(SavedJobs::dependants).orElse(List.of()), now);
    warnings = new Warnings(context, sigterms, dependants, now);
    terminations = new Terminations(context, sigterms, saves, dependants, now);
    notes = new OwnerNotes(context, from.why());
    requeues = new Requeues(context, from.why(), notes, now);
  }

  private static void inherit(Progress progress, SignalledProcesses signalled) {
    progress.savers().forEach(signalled::inheritSaver);
    for (SavedJob job : progress.savedJobs().map(SavedJobs::jobs).orElse(List.of())) {
      job.hadSigterm().forEach(signalled::inherit);
      Warning.parse(job.warning())
          .filter(Warning::isSigterm)
          .ifPresent(sent -> sent.targetsAmong(job.steps()).forEach(signalled::inherit));
      if (job.firstSignalAt() != null || job.phase().compareTo(SavedJob.Phase.ORDERING) >= 0) {
        job.steps()
            .forEach(step -> step.processes().forEach(id -> signalled.of(id).isUnwitnessed = true));
      }
    }
  }

  /** Before the file systems' turns. */
  public void advance(Tick tick) {
    context.pauses().collect(tick);
    sigterms.collect(tick);
    context.node().advance(tick);
    context.jobs().advance(tick);
    notes.advance(tick);
    if (context.jobs().isComplete()) {
      warnings.advance(tick);
      terminations.advance(tick);
    }
    sigterms.advance(tick);
    saves.advance(tick, isGraceOver(tick));
    if (context.jobs().isComplete()) {
      terminations.seeOut(tick);
      requeue(tick);
      noteProgress(tick);
    }
    keepPauses(tick);
  }

  /** Each part may have news for one that has had its turn. */
  private void requeue(Tick tick) {
    Moment latest = lastChange;
    for (NodeJob job : context.jobs().all()) {
      latest = latest.orLater(job.requeueDueAt).orLater(requireNonNullElse(job.endedAt, latest));
    }
    if (lastChange.isBefore(latest)) {
      lastChange = latest;
      requeues.hurry(tick.now());
    }
    List<SavedJob.Requeue> before = requeueStates();
    requeues.advance(tick);
    dependants.advance(tick);
    if (!before.equals(requeueStates())) {
      tick.wakeAt(tick.now());
    }
  }

  private List<SavedJob.Requeue> requeueStates() {
    return context.jobs().all().stream().map(job -> job.requeue).toList();
  }

  private void noteProgress(Tick tick) {
    if (handedOverAt != null) {
      return;
    }
    Optional<Moment> warned =
        context.jobs().all().stream()
            .flatMap(job -> Stream.ofNullable(job.warnedAt))
            .reduce(Moment::orEarlier);
    hasWarned |= warned.isPresent();
    if (context.jobs().all().stream().noneMatch(Terminations::isBeforeItsTurn)) {
      warned.ifPresent(since -> addStep("warning", since, tick.now()));
    }
    if (terminations.begun() == context.jobs().all().size() && sigterms.areSettled(tick)) {
      handedOverAt = tick.now();
      addStep("scheduler", began, tick.now());
    }
  }

  private void addStep(String name, Moment from, Moment to) {
    if (steps.stream().noneMatch(step -> step.name().equals(name))) {
      steps.add(0, Step.of(name, start, from, to));
    }
  }

  private void keepPauses(Tick tick) {
    Set<Pause> wanted = sigterms.wantedPauses();
    context.jobs().all().forEach(job -> wanted.addAll(job.wantedPauses()));
    context.pauses().keepOnly(wanted, tick);
  }

  /**
   * Sends no more signals. A job that has had one is still requeued, since its exit would pass for
   * its end. Returns whether its calls have ended, and nothing is paused.
   */
  public boolean stop(Tick tick) {
    stoppedAt = requireNonNullElse(stoppedAt, tick.now());
    context.pauses().collect(tick);
    sigterms.collect(tick);
    requeues.leaveTheNode();
    for (NodeJob job : context.jobs().all()) {
      if (job.firstSignalAt != null) {
        job.makeRequeueDue(tick.now());
      }
    }
    boolean isOwing =
        context.node().isClosed()
            && context.node().scheduler().isPresent()
            && context.jobs().all().stream()
                .anyMatch(job -> job.requeue == SavedJob.Requeue.DUE && job.facts().rerunnable())
            && !tick.hasReached(stoppedAt.plus(NoticeTimes.REQUEUE_BEFORE_UNMOUNT));
    if (isOwing) {
      requeue(tick);
      return false;
    }
    context.pauses().keepOnly(Set.of(), tick);
    return context.node().isStill(tick) && requeues.isStill(tick) && context.pauses().areLifted();
  }

  public SignalledProcesses signalled() {
    return context.signalled();
  }

  public Sigterms sigterms() {
    return sigterms;
  }

  public SaveWatch saves() {
    return saves;
  }

  /** Whether every job has had its turn for SIGTERM. */
  public boolean areHandedOver() {
    return handedOverAt != null;
  }

  /** Whether the time that everybody has is over, for the last to be sent SIGTERM too. */
  public boolean isGraceOver(Tick tick) {
    return areHandedOver() && tick.hasReached(context.budget().graceEnd(tick.now()));
  }

  /** Whether holders may be sent SIGTERM: all of them, or those that belong to no warned job. */
  public boolean mayTerminateHolders() {
    return hasWarned || areHandedOver();
  }

  /** How many have had their turn for SIGTERM. */
  public int turnsTaken() {
    return terminations.begun();
  }

  public Moment lastTurnAt() {
    return terminations.lastBegunAt();
  }

  /** Whether a search for holders must tell Slurm's jobs from the others. */
  public boolean areSlurms() {
    return context.jobs().hasSteps()
        && context.node().scheduler().filter(it -> it.kind() == SchedulerKind.SLURM).isPresent();
  }

  /** Whether it gets its SIGTERM with a job, or none because it may be that job's save. */
  public boolean owns(Holder holder) {
    return owns(holder.id())
        || holder.role() == Role.SCHEDULED_JOB
        || (holder.role() == Role.ORDINARY && context.jobs().hasPid(holder.process().parentPid()));
  }

  public boolean owns(ProcessId process) {
    return context.jobs().ownerOf(process).isPresent();
  }

  public boolean hasHadItsTurn(Holder holder) {
    return context
        .jobs()
        .ownerOf(holder.id())
        .filter(job -> job.phase() == SavedJob.Phase.TERMINATING)
        .isPresent();
  }

  /** Those that are not to wait for a job's warning, nor may be a checkpoint that one began. */
  public List<Holder> thoseToTerminateNow(List<Holder> holders) {
    return hasWarned
        ? holders.stream().filter(holder -> hasHadItsTurn(holder) || !owns(holder)).toList()
        : holders;
  }

  /**
   * When the time that everybody has ends for a process whose turn came during others' warnings.
   */
  public Optional<Moment> earlyGraceEnd(ProcessId id) {
    return context
        .signalled()
        .find(id)
        .map(process -> process.askedAt)
        .filter(at -> hasWarned && (handedOverAt == null || at.isBefore(handedOverAt)))
        .map(context.budget()::ownGraceEnd);
  }

  public boolean areRunning() {
    return terminations.isAnyRunning();
  }

  /** Whether a job has its warning, a process is saving, or a requeue is about to be done. */
  public boolean areAtWork(Tick tick) {
    return (hasWarned && !areHandedOver()) || saves.isAnySaving() || awaitScheduler(tick);
  }

  /** The scheduler's commands may live on a file system that is being released. */
  public boolean needTheirCommands(Tick tick) {
    return context.node().isClosed()
        && context.jobs().all().stream().anyMatch(job -> job.requeue == SavedJob.Requeue.DUE)
        && !tick.hasReached(lastChange.plus(NoticeTimes.REQUEUE_BEFORE_UNMOUNT));
  }

  /** The record is to say which were requeued, if that can be known in time. */
  public boolean areReadyForTheRecord(Tick tick) {
    Moment last =
        context.budget().beforeReserve(lastChange).plus(NoticeTimes.REQUEUE_BEFORE_RECORD);
    boolean isAnySaving =
        context.jobs().all().stream().anyMatch(job -> job.requeue == SavedJob.Requeue.NOT_DUE);
    return areHandedOver()
        && sigterms.areSettled(tick)
        && (!context.node().isClosed()
            || requeues.areDone()
            || (!isAnySaving && tick.hasReached(last)));
  }

  /** If the VM went now, a job would stay running until the scheduler missed the node. */
  public boolean awaitScheduler(Tick tick) {
    return context.node().isClosed()
        && !(requeues.areDone() && dependants.areAllPutBack())
        && !tick.hasReached(lastChange.plus(NoticeTimes.REQUEUE_BEFORE_ACKNOWLEDGEMENT));
  }

  public SchedulerReport schedulerReport() {
    Map<String, String> fates = new HashMap<>(earlierFates);
    context.signalled().fatesOfJobs().forEach((job, fate) -> fates.put(job, fate.label()));
    List<SchedulerReport.Job> entries = new ArrayList<>();
    for (NodeJob job : context.jobs().all()) {
      Job facts = job.isListed() ? job.listed : job.facts();
      boolean isRequeued = job.requeue == SavedJob.Requeue.REQUEUED;
      entries.add(
          new SchedulerReport.Job(
              job.id,
              isRequeued,
              facts.user(),
              facts.name(),
              facts.arrayId(),
              job.sentWarning(),
              fates.getOrDefault(job.id, ""),
              isRequeued ? "" : job.successor,
              JobStep.ranMs(job.steps, start),
              facts.nodes() > 0 ? facts.nodes() : null));
    }
    NodeDrain node = context.node();
    return new SchedulerReport(node.name(), node.isClosed(), node.note(), entries);
  }

  public List<Step> steps() {
    return List.copyOf(steps);
  }

  public SavedJobs saved() {
    List<SavedJob> jobs = new ArrayList<>();
    for (NodeJob job : context.jobs().all()) {
      jobs.add(
          job.saved(
              job.processes().stream()
                  .filter(id -> context.signalled().of(id).sigterm.isSpent())
                  .toList()));
    }
    NodeDrain node = context.node();
    return new SavedJobs(node.name(), node.state(), node.note(), jobs, dependants.saved());
  }
}
