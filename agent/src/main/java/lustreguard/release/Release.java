package lustreguard.release;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import lustreguard.events.Event;
import lustreguard.inventory.FileSystem;
import lustreguard.inventory.Inventory;
import lustreguard.inventory.InventoryKeeper;
import lustreguard.journal.Log;
import lustreguard.linux.OtherNamespaces;
import lustreguard.record.Closure;
import lustreguard.record.FileSystemReport;
import lustreguard.record.Outcome;
import lustreguard.record.ReleaseReport;
import lustreguard.record.Step;
import lustreguard.scheduler.Schedulers;
import lustreguard.state.Progress;
import lustreguard.state.Saver;
import lustreguard.text.Text;
import lustreguard.time.Budget;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.Machine;
import org.jspecify.annotations.Nullable;

/**
 * One release of every guarded file system, each at its own pace. Until it is stopped it keeps
 * trying, and takes on any that is mounted in the meantime.
 */
public final class Release implements Machine {
  private static final Duration AFTER_HOOKS_LIMIT = Duration.ofSeconds(30);
  private static final Duration SHORTEST_HOOK_LIMIT = Duration.ofSeconds(1);
  private static final Duration LOOK_FOR_NEWCOMERS = Duration.ofSeconds(1);
  private static final Duration BEFORE_A_BAD_VERDICT = Duration.ofSeconds(3);
  private static final Duration SCHEDULER_LIMIT = Schedulers.LIMIT.plusMillis(100);

  private final ReleaseRequest request;
  private final Actions actions;
  private final InventoryKeeper inventory;
  private final Predicate<Event> isStillListed;
  private final Budget budget;
  private final Log log;
  private final Turnstile turnstile;
  private final Saver saver;
  private final Moment requested;
  private final List<FileSystemRelease> parts = new ArrayList<>();
  private Instant startedAt;
  private boolean maySweep;
  private @Nullable Succession succession;
  private @Nullable Shared shared;
  private @Nullable Call<Closure> scheduler;
  private List<Step> steps = List.of();
  private @Nullable Call<Boolean> beforeHooks;
  // The hooks read it between turns.
  private volatile Moment hooksCutOff;
  private Moment nextInventory;
  private InventoryKeeper.@Nullable Taken seen;
  private boolean hasSeenEverywhere;
  private @Nullable Outcome outcome;
  private @Nullable Announcement announced;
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
      Actions actions,
      InventoryKeeper inventory,
      Optional<Progress> remembered,
      Predicate<Event> isStillListed,
      Log journal,
      Tick tick) {
    this.request = request;
    this.actions = actions;
    this.inventory = inventory;
    this.isStillListed = isStillListed;
    budget = new Budget(request.grace(), request.deadline());
    log = actions.logFor(request.cause(), budget::deadline, journal);
    turnstile = new Turnstile(actions, remembered, log);
    saver = actions.saver(now -> progress(now.now()));
    maySweep = request.maySweep();
    requested = tick.now();
    startedAt = tick.wallTime();
    hooksCutOff = requested;
    nextInventory = requested;
  }

  /** Another event, or news of the same one, leaves less time. */
  public void hurry(Moment now, Duration grace, Moment deadline) {
    budget.shorten(now, grace, deadline);
  }

  /** An event can be withdrawn, and nobody is then killed on a guess. */
  public void allowSweep(boolean allowed) {
    maySweep = allowed;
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
      comeToRest(tick);
      return;
    }
    if (shared == null && !enter(tick)) {
      return;
    }
    Shared common = requireNonNull(shared);
    common.maySweep = maySweep;
    hooksCutOff = budget.graceEnd(tick.now()).orLater(common.start.plus(SHORTEST_HOOK_LIMIT));
    awaitScheduler(common, tick);
    takeStock(common, tick);
    common.hooksAreRunning = beforeHooks != null && !beforeHooks.isDone();
    // Twice, so that one which waits for another's grace period sees it end in the same turn.
    for (int pass = Math.min(2, parts.size()); pass > 0; pass--) {
      for (FileSystemRelease part : parts) {
        part.advance(tick, () -> isAnyInGraceBelow(part));
      }
    }
    judge(common, tick);
    if (announced != null) {
      turnstile.leave();
    }
    saver.advance(tick);
  }

  private boolean enter(Tick tick) {
    Moment waitUntil = budget.beforeReserve(budget.graceEnd(requested).plus(Schedulers.LIMIT));
    succession = turnstile.enter(tick, waitUntil, isStillListed).orElse(null);
    if (succession == null) {
      return false;
    }
    Optional<Progress> resumed = succession.ifResumed();
    Shared common =
        new Shared(
            actions,
            budget,
            saver,
            log,
            resumed.map(progress -> new Moment(progress.startNanos())).orElse(requested));
    shared = common;
    startedAt = resumed.map(Progress::startedAt).orElse(startedAt);
    // Whoever has waited for another process has given its holders their grace period.
    succession
        .graceEnd()
        .ifPresent(end -> budget.endGraceBy(resumed.isPresent() ? end : end.orEarlier(waitUntil)));
    succession
        .saved()
        .map(Progress::bystanders)
        .orElse(List.of())
        .forEach(saved -> common.displaced.put(saved.points().get(0), saved));
    if (turnstile.isDiskSilent()) {
      saver.stopWaiting();
    }
    Optional<Progress> told = resumed.filter(progress -> !progress.steps().isEmpty());
    if (told.isPresent()) {
      common.closure = told.map(Progress::scheduler);
      steps = told.get().steps();
    } else if (request.tellScheduler()) {
      scheduler = actions.tellScheduler(request.cause().label(), log);
    } else {
      close(common, Closure.NONE, tick.now(), tick);
    }
    nextInventory = tick.now();
    return true;
  }

  private void awaitScheduler(Shared common, Tick tick) {
    Call<Closure> call = scheduler;
    if (call != null && call.isSettled(tick, SCHEDULER_LIMIT)) {
      scheduler = null;
      close(
          common,
          call.value().orElse(Closure.skipped("none", call.problem().orElse("no answer in time"))),
          call.started(),
          tick);
    }
  }

  private void close(Shared common, Closure closure, Moment began, Tick tick) {
    common.closure = Optional.of(closure);
    steps = List.of(Step.of("scheduler", common.start, began, tick.now()));
    if (closure.closed()) {
      save();
    }
  }

  /** Until the first inventory this release knows less than what is saved. */
  private void save() {
    if (seen != null) {
      saver.changed();
    }
  }

  private void takeStock(Shared common, Tick tick) {
    Optional<InventoryKeeper.Taken> taken = inventory.since(nextInventory, this::scope, tick);
    if (taken.isEmpty()) {
      return;
    }
    InventoryKeeper.Taken latest = taken.get();
    boolean everywhere = latest.scope().everywhere();
    if (seen == null && !everywhere) {
      nextInventory = tick.now().orLater(latest.begun().plus(Duration.ofNanos(1)));
      takeStock(common, tick);
      return;
    }
    hasSeenEverywhere |= everywhere && latest.inventory().unknown().isEmpty();
    Optional<OtherNamespaces> others =
        Optional.of(latest.inventory().tables().others()).filter(read -> everywhere);
    if (seen == null) {
      begin(common, latest.inventory().guarded(), others, tick);
    } else {
      takeOnNewcomers(common, latest, others, tick);
    }
    for (FileSystemRelease part : parts) {
      String key = part.fileSystem().key();
      part.update(
          latest.inventory().guarded().stream()
              .filter(current -> current.key().equals(key))
              .findFirst(),
          latest,
          tick);
    }
    seen = latest;
    nextInventory = tick.now().plus(LOOK_FOR_NEWCOMERS);
    tick.wakeAt(nextInventory);
  }

  private Inventory.Scope scope() {
    return new Inventory.Scope(
        !hasSeenEverywhere,
        Optional.of(seen == null && succession != null ? succession.fileSystems() : fileSystems()));
  }

  private void begin(
      Shared common, List<FileSystem> guarded, Optional<OtherNamespaces> others, Tick tick) {
    Succession from = requireNonNull(succession);
    for (Succession.Start start : from.starts(guarded)) {
      parts.add(
          new FileSystemRelease(
              common, start.fileSystem(), start.earlier(), from.resumed(), others, tick.now()));
    }
    if (from.resumed()) {
      log.info(
          "resuming the release that began "
              + Text.duration(tick.now().since(common.start))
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
    if (guarded.isEmpty()) {
      budget.beginGrace(tick.now());
    }
  }

  private void takeOnNewcomers(
      Shared common, InventoryKeeper.Taken taken, Optional<OtherNamespaces> others, Tick tick) {
    for (FileSystem fileSystem : taken.inventory().guarded()) {
      // One that ended while the inventory was being taken is no newcomer.
      if (parts.stream()
          .noneMatch(
              part ->
                  part.fileSystem().key().equals(fileSystem.key())
                      && (part.phase() != Phase.DONE
                          || taken.begun().isBefore(part.phaseBegan())))) {
        parts.add(
            new FileSystemRelease(
                common,
                fileSystem,
                Succession.Start.afresh(fileSystem).earlier(),
                false,
                others,
                tick.now()));
      }
    }
  }

  private boolean isAnyInGraceBelow(FileSystemRelease upper) {
    return parts.stream()
        .anyMatch(
            part ->
                part.phase().compareTo(Phase.GRACE) <= 0
                    && part.fileSystem().isMountedBelow(upper.fileSystem()));
  }

  private void judge(Shared common, Tick tick) {
    Outcome reached = worstOutcome(common, tick);
    if (reached != outcome) {
      outcome = reached;
      save();
    }
    if (reached == null) {
      return;
    }
    boolean isNews =
        announced == null
            || announced.report().outcome() != reached
            || announced.report().fileSystems().size() < parts.size();
    // Saved first, so that whoever hears of it and asks for the status finds it.
    if (isNews && saver.isSettled(tick)) {
      announce(report(tick.now()), tick);
    }
  }

  /** Null while it is too early to say. Gone only once an inventory has shown nothing else. */
  private @Nullable Outcome worstOutcome(Shared common, Tick tick) {
    if (common.closure.isEmpty()) {
      return null;
    }
    Outcome worst = Outcome.RELEASED;
    for (FileSystemRelease part : parts) {
      Optional<Outcome> own = part.outcome();
      if (own.isEmpty()) {
        return null;
      }
      worst = own.get().compareTo(worst) > 0 ? own.get() : worst;
    }
    if (!worst.isGone()
        || (outcome == worst
            && announced != null
            && announced.report().fileSystems().size() == parts.size())) {
      return worst;
    }
    Moment lastEnd =
        parts.stream().map(FileSystemRelease::phaseBegan).reduce(requested, Moment::orLater);
    if (isGoneSince(lastEnd, tick)) {
      return worst;
    }
    return tick.hasReached(lastEnd.plus(BEFORE_A_BAD_VERDICT)) ? Outcome.HELD : null;
  }

  /** Whether an inventory begun at that moment or later shows nothing left. Asks for one if not. */
  public boolean isGoneSince(Moment moment, Tick tick) {
    return isFinished()
        && hasTakenStockSince(moment, tick)
        && hasSeenEverywhere
        && requireNonNull(seen).inventory().isProvedEmpty();
  }

  /** Whether every file system that it knows of is gone. */
  public boolean isFinished() {
    return !stopped && seen != null && parts.stream().allMatch(part -> part.phase() == Phase.DONE);
  }

  /**
   * Asks for an inventory sooner than it would, but not while its own unmounts change the table.
   */
  public boolean hasTakenStockSince(Moment moment, Tick tick) {
    if (seen != null && !seen.begun().isBefore(moment)) {
      return true;
    }
    if (isFinished() && moment.isBefore(nextInventory)) {
      nextInventory = moment;
      inventory.since(moment, this::scope, tick).ifPresent(alreadyThere -> tick.wakeAt(tick.now()));
    }
    return false;
  }

  private void announce(ReleaseReport report, Tick tick) {
    Outcome reached = requireNonNull(report.outcome());
    log.write(
        reached == Outcome.RELEASED
            ? Log.Level.INFO
            : reached.isGone() ? Log.Level.WARNING : Log.Level.ERROR,
        report.summary());
    // A restarted agent does not repeat what its predecessor did for the same outcome.
    boolean repeated =
        requireNonNull(succession)
            .ifResumed()
            .filter(progress -> progress.outcome() == reached)
            .isPresent();
    Moment limit = tick.now().plus(AFTER_HOOKS_LIMIT);
    Map<String, String> environment =
        HookEnvironment.of(
            request.cause(), budget, fileSystems(), Optional.of(reached), tick.now());
    announced =
        new Announcement(
            announced == null ? 1 : announced.number() + 1,
            report,
            repeated
                ? Optional.empty()
                : Optional.of(actions.runHooks("after", environment, () -> limit, log)));
  }

  private void comeToRest(Tick tick) {
    boolean still = true;
    for (FileSystemRelease part : parts) {
      still &= part.stop(tick);
    }
    atRest = still && saver.isSettled(tick);
    if (atRest) {
      turnstile.leave();
    }
  }

  private List<FileSystem> fileSystems() {
    return parts.stream().map(FileSystemRelease::fileSystem).toList();
  }

  /** The latest outcome. */
  public Optional<Announcement> announcement() {
    return Optional.ofNullable(announced);
  }

  public Event cause() {
    return request.cause();
  }

  public ReleaseReport report(Moment now) {
    List<FileSystemReport> reports = parts.stream().map(FileSystemRelease::report).toList();
    long duration = now.since(shared == null ? requested : shared.start).toMillis();
    if (outcome != null && outcome.isGone()) {
      duration =
          Stream.concat(steps.stream(), reports.stream().flatMap(report -> report.steps().stream()))
              .mapToLong(Step::endMs)
              .max()
              .orElse(0);
    }
    Closure closure = shared == null ? Closure.NONE : shared.closure.orElse(Closure.NONE);
    return new ReleaseReport(
        request.cause(), outcome, actions.dryRun(), startedAt, duration, closure, steps, reports);
  }

  private Progress progress(Moment now) {
    Shared common = requireNonNull(shared);
    ReleaseReport report = report(now);
    return new Progress(
        report.event(),
        report.outcome(),
        report.dryRun(),
        report.startedAt(),
        report.durationMs(),
        report.scheduler(),
        report.steps(),
        parts.stream().map(FileSystemRelease::progress).toList(),
        common.start.nanos(),
        budget.graceHasBegun() ? budget.graceEnd(now).nanos() : null,
        requireNonNull(succession).unrestored(),
        List.copyOf(common.displaced.values()));
  }
}
