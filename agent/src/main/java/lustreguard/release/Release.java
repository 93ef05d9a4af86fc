package lustreguard.release;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import lustreguard.events.Event;
import lustreguard.flush.FlushActions;
import lustreguard.inventory.FileSystem;
import lustreguard.inventory.InventoryKeeper;
import lustreguard.jobs.Jobs;
import lustreguard.journal.Log;
import lustreguard.record.FileList;
import lustreguard.record.FileSystemReport;
import lustreguard.record.Outcome;
import lustreguard.record.ReleaseReport;
import lustreguard.record.SchedulerReport;
import lustreguard.record.Step;
import lustreguard.scheduler.Interruption;
import lustreguard.scheduler.Scheduler;
import lustreguard.state.Progress;
import lustreguard.state.Saver;
import lustreguard.text.Text;
import lustreguard.time.Budget;
import lustreguard.time.GracePeriod;
import lustreguard.time.Moment;
import lustreguard.time.NoticeTimes;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.Machine;
import org.jspecify.annotations.Nullable;

/**
 * One release of every guarded file system, each at its own pace. Until it is stopped it keeps
 * trying, and announces each change of the outcome.
 */
public final class Release implements Machine {
  private static final Duration AFTER_HOOKS_LIMIT = Duration.ofSeconds(30);
  private static final Duration SHORTEST_HOOK_LIMIT = Duration.ofSeconds(1);

  /** What there is once the release has the lock. */
  private record Underway(
      PreviousRelease previous,
      Moment start,
      DisplacedMounts displaced,
      FileSystemReleases releases,
      Jobs jobs) {}

  private final ReleaseRequest request;
  private final ReleaseOptions options;
  private final OpenFiles openFiles;
  private final Actions actions;
  private final FlushActions flushActions;
  private final InventoryKeeper inventory;
  private final Predicate<Event> isStillListed;
  private final Budget budget;
  private final Log log;
  private final ReleaseLock lock;
  private final Saver saver;
  private final Moment requested;
  private Instant startedAt;
  private boolean maySweep;
  private Optional<Moment> abandonBy = Optional.empty();
  private boolean awaitsOtherHooks;
  private @Nullable Underway underway;
  private @Nullable Call<Boolean> beforeHooks;
  // The hooks read it between turns.
  private volatile Moment hooksCutOff;
  private @Nullable Outcome outcome;
  private Moment reachedAt;
  private @Nullable ReleaseResult announced;
  private boolean stopped;
  private boolean atRest;

  /**
   * Prepares a release, which its turns then carry out.
   *
   * @param remembered the saved progress as this process last knew it
   * @param isStillListed says whether a saved release's event is, so that this one resumes it
   */
  public Release(
      ReleaseRequest request,
      ReleaseOptions options,
      Actions actions,
      FlushActions flushActions,
      InventoryKeeper inventory,
      Optional<Progress> remembered,
      Predicate<Event> isStillListed,
      Log journal,
      Tick tick) {
    this.request = request;
    this.options = options;
    this.actions = actions;
    this.flushActions = flushActions;
    openFiles = new OpenFiles(actions, options.listsOpenFiles(), tick.now());
    this.inventory = inventory;
    this.isStillListed = isStillListed;
    budget = new Budget(request.grace(), request.deadline());
    log = actions.logFor(request.cause(), budget::deadline, journal);
    lock = new ReleaseLock(actions, remembered, log);
    saver = actions.saver(now -> progress(now.now()));
    maySweep = request.maySweep();
    requested = tick.now();
    startedAt = tick.wallTime();
    hooksCutOff = requested;
    reachedAt = requested;
  }

  /** Another event, or news of the same one, leaves less time. */
  public void hurry(Moment now, GracePeriod grace, Moment deadline) {
    budget.shorten(now, grace, deadline);
  }

  /** For a caller that will give up then, though nothing takes the VM. */
  public void finishBy(Moment end) {
    budget.finishBy(end);
  }

  /** An event can be withdrawn, and nobody is then killed on a guess. */
  public void allowSweep(boolean allowed) {
    maySweep = allowed;
  }

  /**
   * The soonest deadline that the latest poll gave for this VM. Only against that is data given up.
   */
  public void expectEndBy(Optional<Moment> listed) {
    abandonBy = options.mayAbandon() && !actions.dryRun() ? listed : Optional.empty();
  }

  /** While other projects' hooks have work to do, the grace period runs to its end. */
  public void awaitOtherHooks(boolean busy) {
    awaitsOtherHooks = busy;
  }

  /** Nothing more is signalled or unmounted. */
  public void stop() {
    stopped = true;
    save();
  }

  /** Whether a stopped release has made its last call, and saved its progress for the last time. */
  public boolean isAtRest() {
    return atRest;
  }

  @Override
  public void advance(Tick tick) {
    if (stopped) {
      atRest = (underway == null || stop(underway, tick)) && saver.isSettled(tick);
    } else {
      if (options.listsOpenFiles()) {
        boolean hasInventory = underway != null && underway.releases().hasInventory();
        openFiles.advance(
            tick, hasInventory ? requireNonNull(underway).releases().inUse() : inventory.guarded());
      }
      underway = underway == null && openFiles.hasListed(tick) ? enter(tick) : underway;
      if (underway != null) {
        proceed(underway, tick);
      }
    }
    if (atRest || announced != null) {
      lock.leave();
    }
  }

  private static boolean stop(Underway now, Tick tick) {
    boolean jobsAreStill = now.jobs().stop(tick);
    return now.releases().stop(tick) && jobsAreStill;
  }

  private void proceed(Underway now, Tick tick) {
    hooksCutOff = budget.graceEnd(tick.now()).orLater(now.start().plus(SHORTEST_HOOK_LIMIT));
    now.releases().readInventory(tick).ifPresent(guarded -> begin(now, guarded, tick));
    now.jobs().advance(tick);
    boolean isGraceHeldOpen =
        awaitsOtherHooks
            || now.jobs().areRunning()
            || (beforeHooks != null && !beforeHooks.isDone());
    now.releases().advance(tick, new ReleaseConditions(maySweep, abandonBy, isGraceHeldOpen));
    if (now.jobs().areHandedOver() && now.releases().hasLookedForHolders()) {
      // With no file system left to release, nothing else begins it.
      budget.beginGrace(tick.now());
    }
    judge(now, tick);
    saver.advance(tick);
  }

  private @Nullable Underway enter(Tick tick) {
    Moment asked =
        lock.warnedAt()
            .map(warned -> budget.warningEnd(warned, actions.jobs().checkpoint().length()))
            .orElse(requested)
            .orLater(requested);
    Moment waitUntil = budget.beforeReserve(budget.graceEnd(asked).plus(Scheduler.LIMIT));
    PreviousRelease previous = lock.enter(tick, waitUntil, isStillListed).orElse(null);
    if (previous == null) {
      return null;
    }
    Optional<Progress> resumed = previous.ifResumed();
    Moment start = resumed.map(progress -> new Moment(progress.startNanos())).orElse(requested);
    startedAt = resumed.map(Progress::startedAt).orElse(startedAt);
    // Until the first inventory this release knows less than what is saved.
    saver.holdBack(tick.now());
    Interruption why = new Interruption(request.cause().label(), startedAt);
    Jobs jobs =
        new Jobs(
            actions.forJobs(),
            new Jobs.Start(why, request.tellScheduler(), resumed, previous.saved(), start),
            budget,
            saver,
            log,
            tick.now());
    // Whoever has waited for another process has given its holders their grace period.
    previous
        .graceEnd()
        .ifPresent(end -> budget.endGraceBy(resumed.isPresent() ? end : end.orEarlier(waitUntil)));
    if (lock.isDiskSilent()) {
      saver.stopWaiting();
    }
    DisplacedMounts displaced =
        new DisplacedMounts(previous.saved().map(Progress::displaced).orElse(List.of()));
    FileSystemRelease.Dependencies dependencies =
        new FileSystemRelease.Dependencies(
            actions, flushActions, jobs, budget, saver, displaced, openFiles, start, log);
    return new Underway(
        previous,
        start,
        displaced,
        new FileSystemReleases(dependencies, inventory, previous, tick.now()),
        jobs);
  }

  private void begin(Underway now, List<FileSystem> guarded, Tick tick) {
    saver.resume();
    if (now.previous().resumed()) {
      log.info(
          "resuming the release that began "
              + Text.duration(tick.now().since(now.start()))
              + " ago");
    } else {
      log.info(
          guarded.isEmpty()
              ? "no guarded file system is mounted"
              : "releasing " + guarded.stream().map(FileSystem::label).collect(joining(", ")));
      beforeHooks =
          actions.runHooks(
              "before",
              HookEnvironment.of(request.cause(), budget, guarded, Optional.empty(), tick.now()),
              () -> hooksCutOff,
              log);
    }
  }

  private void judge(Underway now, Tick tick) {
    boolean hasNewcomer =
        announced == null || announced.report().fileSystems().size() < now.releases().size();
    Outcome reached =
        !now.jobs().areHandedOver() ? null : now.releases().worstOutcome().orElse(null);
    if (reached != null && reached.isGone() && (reached != outcome || hasNewcomer)) {
      reached = confirm(reached, now.releases(), tick);
    }
    if (reached != outcome) {
      outcome = reached;
      reachedAt = tick.now();
      save();
    }
    // Saved first, so that whoever hears of it and asks for the status finds it.
    if (reached != null
        && (hasNewcomer
            || requireNonNull(announced).report().outcome() != reached
            || announced.report().abandonedBytes() != now.releases().abandonedBytes())
        && now.jobs().areReadyForTheRecord(tick)
        && now.jobs().saves().knowsFatesSince(reachedAt, tick)
        && saver.isSettled(tick)
        && openFiles.isReadyForTheRecord(tick)) {
      announce(now, reached, tick);
    }
  }

  /** They count as gone only once an inventory has shown nothing else. Null until then. */
  private @Nullable Outcome confirm(Outcome gone, FileSystemReleases releases, Tick tick) {
    Moment finishedAt = releases.finishedAt(requested);
    if (releases.isGoneSince(finishedAt, tick)) {
      return gone;
    }
    Moment verdictAt = finishedAt.plus(NoticeTimes.PROOF_PATIENCE);
    return tick.hasReached(verdictAt) ? Outcome.HELD : null;
  }

  private void announce(Underway now, Outcome reached, Tick tick) {
    ReleaseReport report = report(tick.now());
    log.write(
        reached == Outcome.RELEASED
            ? Log.Level.INFO
            : reached.isGone() ? Log.Level.WARNING : Log.Level.ERROR,
        report.summary());
    FileList files = files(report);
    openFiles.tell(files, report, log);
    // A restarted agent does not repeat what its predecessor did for the same outcome.
    boolean repeated =
        now.previous().ifResumed().filter(progress -> progress.outcome() == reached).isPresent()
            || (!reached.isGone() && announced != null && announced.report().outcome() == reached);
    Moment limit = tick.now().plus(AFTER_HOOKS_LIMIT);
    Map<String, String> environment =
        HookEnvironment.of(
            request.cause(),
            budget,
            now.releases().fileSystems(),
            Optional.of(reached),
            tick.now());
    announced =
        new ReleaseResult(
            announced == null ? 1 : announced.number() + 1,
            report,
            repeated
                ? Optional.empty()
                : Optional.of(actions.runHooks("after", environment, () -> limit, log)),
            files);
  }

  private void save() {
    if (underway != null) {
      saver.changed();
    }
  }

  /** Whether every file system that it knows of is gone. */
  public boolean isFinished() {
    return !stopped && underway != null && underway.releases().isFinished();
  }

  /** Whether an inventory begun at that moment or later shows nothing left. Asks for one if not. */
  public boolean isGoneSince(Moment moment, Tick tick) {
    return !stopped && underway != null && underway.releases().isGoneSince(moment, tick);
  }

  public boolean hasInventorySince(Moment moment, Tick tick) {
    return underway != null && underway.releases().hasInventorySince(moment, tick);
  }

  /** Whether one of the scheduler's jobs, or an {@code after} hook, is still at work. */
  public boolean isAnybodyAtWork(Tick tick) {
    return (underway != null
            && (underway.jobs().areRunning() || underway.jobs().awaitScheduler(tick)))
        || announcement()
            .flatMap(ReleaseResult::afterHooks)
            .filter(run -> !run.isSettled(tick, AFTER_HOOKS_LIMIT))
            .isPresent();
  }

  /** Whether a job has its warning, a process is saving, or a requeue is about to be done. */
  public boolean isWaitingForASave(Tick tick) {
    return underway != null && underway.jobs().areAtWork(tick);
  }

  /** The end of the time that everybody has. */
  public Moment graceEnd(Moment now) {
    return budget.graceEnd(now);
  }

  /** The latest outcome. */
  public Optional<ReleaseResult> announcement() {
    return Optional.ofNullable(announced);
  }

  /** As the settings give it for the cause, before the budget has cut it. */
  public GracePeriod grace() {
    return request.grace();
  }

  /** Those that may be incomplete if it ends as in that report. They are for report-dir alone. */
  public FileList files(ReleaseReport report) {
    return underway != null && underway.releases().hasInventory()
        ? openFiles.list(report, underway.releases().fileSystems(), underway.previous().resumed())
        : openFiles.list(report, inventory.guarded(), true);
  }

  public Event cause() {
    return request.cause();
  }

  public ReleaseReport report(Moment now) {
    List<FileSystemReport> reports = underway == null ? List.of() : underway.releases().reports();
    List<Step> steps = underway == null ? List.of() : underway.jobs().steps();
    long duration = now.since(underway == null ? requested : underway.start()).toMillis();
    if (outcome != null && outcome.isGone()) {
      duration =
          Stream.concat(steps.stream(), reports.stream().flatMap(report -> report.steps().stream()))
              .mapToLong(Step::endMs)
              .max()
              .orElse(0);
    }
    SchedulerReport schedulerReport =
        underway == null ? SchedulerReport.NONE : underway.jobs().schedulerReport();
    return new ReleaseReport(
        request.cause(),
        outcome,
        actions.dryRun(),
        startedAt,
        duration,
        schedulerReport,
        steps,
        reports);
  }

  private Progress progress(Moment now) {
    Underway known = requireNonNull(underway);
    ReleaseReport report = report(now);
    return new Progress(
        report.event(),
        report.outcome(),
        report.dryRun(),
        report.startedAt(),
        report.durationMs(),
        report.scheduler(),
        report.steps(),
        known.releases().progress(),
        known.start().nanos(),
        budget.graceHasBegun() ? budget.graceEnd(now).nanos() : null,
        known.previous().unrestored(),
        known.displaced().all(),
        null,
        known.jobs().saved(),
        known.jobs().signalled().savers());
  }
}
