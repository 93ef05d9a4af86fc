package lustreguard.simulation;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import lustreguard.events.Document;
import lustreguard.events.Event;
import lustreguard.eviction.Agent;
import lustreguard.eviction.EventPolicy;
import lustreguard.eviction.ExternalServices;
import lustreguard.eviction.HookApproval;
import lustreguard.jobs.JobOptions;
import lustreguard.journal.Log;
import lustreguard.record.Destination;
import lustreguard.record.EventRecord;
import lustreguard.release.Actions;
import lustreguard.release.Release;
import lustreguard.release.ReleaseOptions;
import lustreguard.scheduler.SchedulerSource;
import lustreguard.settings.Endpoint;
import lustreguard.shield.ShieldPolicy;
import lustreguard.state.Guarded;
import lustreguard.state.Progress;
import lustreguard.state.SavedState;
import lustreguard.time.Deadline;
import lustreguard.time.GracePeriod;
import lustreguard.time.Moment;
import lustreguard.time.NoticeTimes;
import okhttp3.HttpUrl;

/** One seed: the real {@link Agent} against a drawn node, drawn events and drawn faults. */
final class Run {
  private static final Duration POLL = Duration.ofSeconds(1);
  static final Duration PREEMPT_GRACE = Duration.ofSeconds(3);
  static final Duration OTHER_GRACE = Duration.ofSeconds(4);
  private static final Duration TROUBLED_FOR = Duration.ofSeconds(8);
  // Events change and the agent is restarted within this time.
  private static final Duration EVENTFUL_FOR = Duration.ofSeconds(7);
  // The notice comes within a poll of the start; then the warning, the grace and a bad verdict.
  private static final Duration OUTCOME_WITHIN = Duration.ofSeconds(16);
  // From the first event: the jobs' time limit, and the longest pause between two tries.
  private static final Duration SEEN_OUT_WITHIN = Duration.ofSeconds(24);
  private static final Duration FINISHED_WITHIN = Duration.ofSeconds(45);
  private static final Duration BEFORE_THE_SHIELD_ACTS = Duration.ofSeconds(35);
  private static final Duration ENOUGH_NOTICE = Duration.ofSeconds(6);
  private static final Duration PUT_BACK_WITHIN = Duration.ofSeconds(12);
  private static final Duration LONG_BACKLOG = Duration.ofSeconds(20);

  private final SplittableRandom random;
  private final Trouble trouble;
  private final VirtualLoop loop;
  private final History history;
  private final World world;
  private final ModelAzure azure;
  private final Promises promises;
  private final ModelKernel kernel;
  private final ModelSavers savers;
  private final ModelStore store = new ModelStore();
  private final List<EventRecord> records = new ArrayList<>();
  private Scenario scenario;
  private ModelCluster cluster;
  private boolean jetpackWatches;
  private boolean listsOpenFiles;
  private Moment nextPoll;
  private Agent agent;
  private HookApproval approval;

  Run(long seed, boolean keepHistory) {
    random = new SplittableRandom(seed);
    trouble =
        new Trouble(
            random.split(),
            List.of(0, 0, 100, 15).get(random.nextInt(4)),
            new Moment(TROUBLED_FOR.toNanos()));
    loop = new VirtualLoop(trouble::latency);
    history = new History(loop, keepHistory);
    trouble.attach(loop, history);
    SplittableRandom apart = new SplittableRandom(~seed);
    world = new World(loop, random.split(), apart.split(), history);
    Duration skew =
        Duration.ofMillis(world.writes.nextBoolean() ? 0 : world.writes.nextInt(-8000, 8000));
    azure = new ModelAzure(loop, random.split(), skew, history);
    promises = new Promises(world, azure, trouble, PREEMPT_GRACE);
    kernel = new ModelKernel(world, trouble, promises);
    savers = new ModelSavers(world, apart.split());
    promises.saving.isAuto = savers.isAuto;
  }

  String history() {
    return history.toString();
  }

  /** Throws an AssertionError that names the promise that broke. */
  void play() {
    checkEndpoint();
    scenario = new Scenario(world);
    cluster = scenario.hasScheduler ? new ModelCluster(world, kernel, promises, savers) : null;
    promises.jobs.cluster = cluster;
    savers.draw();
    jetpackWatches = random.nextInt(5) == 0;
    listsOpenFiles = random.nextInt(5) == 0;
    promises.otherProject = new ModelOtherProject(loop, random.split(), history, jetpackWatches);
    world.onHostChange =
        () ->
            loop.after(
                Duration.ofMillis(1), () -> loop.tell(() -> agent.readInventory(loop.now())));
    start();
    poll();
    Promises.check(
        loop.runUntil(
            () -> agent.hasInventory() && (agent.guarded().isEmpty() || store.has(Guarded.FILE)),
            FINISHED_WITHIN),
        "3: the agent never took stock");
    if (promises.flush.hasShield && random.nextInt(10) == 0) {
      loop.runUntil(() -> false, BEFORE_THE_SHIELD_ACTS);
    }
    if (scenario.drawsWriter()) {
      // The shield needs a moment to set its first limits.
      loop.runUntil(() -> false, Duration.ofMillis(world.writes.nextInt(100, 1000)));
      scenario.startWriter();
      loop.runUntil(() -> false, Duration.ofMillis(world.writes.nextInt(12_000)));
    }
    scenario.goOn();
    world.onHostChange.run();
    Optional<String> staying = azure.drawEvents();
    Optional<Moment> firstDeadline = azure.trueDeadline();
    boolean isPaced = isPaced();
    Duration backlog = backlog(isPaced);
    drawFaults();
    Moment eventsBegan = loop.now();
    if (cluster != null) {
      cluster.startTheClock();
    }
    boolean mustFinish = staying.isPresent() && scenario.canFinish;
    boolean hadEnoughNotice =
        firstDeadline.filter(end -> !end.isBefore(eventsBegan.plus(ENOUGH_NOTICE))).isPresent();
    if (mustFinish && isPaced && hadEnoughNotice) {
      loop.after(loop.now().until(firstDeadline.get()), this::checkAllThatWasWrittenHasArrived);
    }
    BooleanSupplier finished = () -> azure.acknowledged.contains("main");
    loop.runUntil(finished, EVENTFUL_FOR);
    do {
      awaitSavers();
      loop.runUntil(
          () -> azure.noticed == null || hasOutcome() || promises.saving.mayBeWaiting(),
          OUTCOME_WITHIN.minus(EVENTFUL_FOR));
    } while (promises.saving.mayBeWaiting() && !hasOutcome());
    if (staying.isPresent() && !trouble.hasStruck() && !promises.hasRestarted) {
      Promises.check(hasOutcome() || !backlog.isZero(), "3: no outcome in time");
      if (mustFinish && !backlog.isZero()) {
        checkTheDeadlineIsKept();
      }
    }
    // A postponed event ends the pacing, and the writer may then leave any backlog.
    boolean wasPostponed =
        firstDeadline.flatMap(first -> azure.trueDeadline().filter(first::isBefore)).isPresent();
    boolean mayTakeMinutes = wasPostponed && hasWriter();
    if (mustFinish && backlog.compareTo(LONG_BACKLOG) < 0 && !mayTakeMinutes) {
      // A process whose SIGTERM may or may not have gone out is taken to be saving, for minutes.
      // A restarted agent also gives it the whole of a postponed notice.
      Promises.check(
          loop.runUntil(finished, FINISHED_WITHIN)
              || promises.flush.awaitsWriteback()
              || promises.saving.mayBeWaiting()
              || (promises.hasRestarted
                  && promises.saving.isAnyTakenForSaving()
                  && azure.trueDeadline().filter(loop.now()::isBefore).isPresent()),
          "a release that could finish was never acknowledged");
      if (cluster != null && !trouble.hasStruck() && !promises.hasRestarted) {
        loop.runUntil(() -> false, loop.now().until(eventsBegan.plus(SEEN_OUT_WITHIN)));
        if (!promises.hasRestarted) {
          promises.jobs.checkEachWasSeenOut(kernel.paused);
        }
      }
    }
    if (mustFinish
        && isPaced
        && hadEnoughNotice
        && !wasPostponed
        && !trouble.hasStruck()
        && !promises.hasRestarted) {
      Promises.check(scenario.writes.output.lost == 0, "7: gave up what a paced job had written");
    }
    checkWhatIsLeft();
    if (listsOpenFiles && finished.getAsBoolean() && !promises.hasRestarted) {
      promises.flush.checkEachDamagedFileIsNamed(
          agent.evictions().latestRelease().orElseThrow().announcement().orElseThrow().files(),
          scenario.cannotBeWatched);
    }
    if (!promises.flush.clients().isEmpty() && world.writes.nextInt(3) == 0) {
      checkLustreIsPutBack();
    }
  }

  private boolean hasWriter() {
    return scenario.writes != null && scenario.writes.output != null;
  }

  /** Whether a limit was in force for all that is written. */
  private boolean isPaced() {
    return hasWriter()
        && promises.flush.paces
        && !scenario.writes.hasBacklog
        && (promises.flush.hasShield
            || (scenario.writes.output.waitsForSigterm && azure.isLastMinute()));
  }

  /** At most how long the unwritten data takes to write. */
  private Duration backlog(boolean isPaced) {
    if (hasWriter()) {
      return isPaced && !trouble.hasStruck() ? NoticeTimes.RESERVE : Duration.ofHours(1);
    }
    return scenario.writes != null && scenario.writes.hasBacklog
        ? promises.flush.clients().stream()
            .map(ModelClient::timeToWrite)
            .reduce(Duration.ZERO, Duration::plus)
        : Duration.ZERO;
  }

  /** At the moment that Azure takes the VM, unless the event has been put off or cancelled. */
  private void checkAllThatWasWrittenHasArrived() {
    boolean isTaken = azure.trueDeadline().filter(end -> !loop.now().isBefore(end)).isPresent();
    if (isTaken && !trouble.hasStruck() && !promises.hasRestarted) {
      Promises.check(
          promises.flush.clients().stream().allMatch(client -> client.unwritten() == 0),
          "7: the VM went with a paced job's data");
    }
  }

  private void checkLustreIsPutBack() {
    loop.runUntil(() -> false, loop.now().until(new Moment(TROUBLED_FOR.toNanos())));
    azure.cancelAll();
    // Lustre returns from a deactivation only when the RPCs in flight have arrived.
    loop.runUntil(() -> !promises.flush.isDeactivating(), FINISHED_WITHIN);
    loop.runUntil(() -> false, PUT_BACK_WITHIN);
    if (!promises.hasForgotten) {
      promises.flush.checkOnlyTheShieldsLimitsAreLeft();
      loop.tell(agent::stopTuning);
      Promises.check(loop.runUntil(agent::hasPutBack, POLL), "9: cannot stop");
      promises.flush.checkAllIsPutBack();
    }
  }

  /** One save may follow another: a warning's, then the SIGTERM's, and last a FUSE daemon's. */
  private void awaitSavers() {
    while (promises.saving.mayBeWaiting() && !hasOutcome()) {
      loop.runUntil(
          () -> !promises.saving.mayBeWaiting() || hasOutcome(), ModelSavers.LONGEST_SAVE);
      loop.runUntil(this::hasOutcome, POLL);
    }
  }

  /** With half a minute of notice, no backlog outlasts the deadline. */
  private void checkTheDeadlineIsKept() {
    Optional<Moment> deadline =
        azure
            .trueDeadline()
            .filter(end -> azure.noticed.plus(LONG_BACKLOG).isBefore(end))
            .filter(end -> end.isBefore(loop.now().plus(FINISHED_WITHIN)));
    if (deadline.isPresent() && promises.flush.mayAbandon) {
      BooleanSupplier isWritten =
          () -> promises.flush.clients().stream().allMatch(client -> client.unwritten() == 0);
      Promises.check(
          loop.runUntil(isWritten, loop.now().until(deadline.get())) || trouble.hasStruck(),
          "flush: the VM went in mid-flush");
    }
  }

  private boolean hasOutcome() {
    return agent.evictions().latestRelease().flatMap(Release::announcement).isPresent();
  }

  private void checkEndpoint() {

    Optional<HttpUrl> given =
        Optional.of(Urls.ALL.get(random.nextInt(Urls.ALL.size())))
            .filter(url -> random.nextBoolean());
    Promises.check(
        Endpoint.choose(given, false).filter(Endpoint::isAzure).isEmpty(),
        "5: would ask Azure from another machine");
  }

  /** Only compared. The simulation opens no connection. */
  private static final class Urls {
    static final List<HttpUrl> ALL =
        List.of(
            HttpUrl.get("http://127.0.0.1:8169"),
            Endpoint.choose(Optional.empty(), true).orElseThrow());
  }

  private void drawFaults() {
    if (random.nextInt(8) == 0) {
      store.health = random.nextBoolean() ? ModelStore.Health.FULL : ModelStore.Health.DEAD;
      history.note(() -> "the state directory is " + store.health);
    }
    // With nothing saved, a successor knows only Lustre, which sysfs shows.
    boolean canResume =
        store.health == ModelStore.Health.WELL
            || (!scenario.needsSavedState()
                && world.superblocks.stream().anyMatch(found -> found.guarded && found.isLustre()));
    for (int i =
            random.nextInt(3) == 0 && canResume && !scenario.needsMemory
                ? 1 + random.nextInt(2)
                : 0;
        i > 0;
        i--) {
      // Most steps fall just after a poll.
      long delay =
          random.nextBoolean()
              ? random.nextLong(6_000_000_000L)
              : loop.now().until(nextPoll).toNanos() + random.nextInt(30_000_000);
      loop.after(Duration.ofNanos(delay), this::restart);
    }
  }

  private void start() {
    SavedState saved =
        store.health == ModelStore.Health.DEAD ? SavedState.NONE : SavedState.load(store);
    Actions actions = new Actions(loop, kernel, store, jobOptions(), this::runHooks, loop, false);
    ExternalServices outside =
        new ExternalServices(
            List.of(new Receiver()),
            Optional.of(this::acknowledge),
            vmName -> new EventRecord.NodeNames(vmName, "node"),
            () -> jetpackWatches,
            type -> promises.otherProject.exists());
    agent =
        new Agent(
            new Agent.Options(
                scenario.selection(),
                new EventPolicy(
                    savers.period(PREEMPT_GRACE, GracePeriod.AUTO_PREEMPT),
                    savers.period(OTHER_GRACE, GracePeriod.AUTO_OTHER),
                    savers.period(ModelCluster.CHECKPOINT, GracePeriod.AUTO_WARNING)),
                new ReleaseOptions(promises.flush.mayAbandon, listsOpenFiles),
                Optional.of(Duration.ofSeconds(3)).filter(time -> promises.flush.paces),
                false),
            actions,
            outside,
            saved,
            () -> {},
            history);
    agent.evictions().named(ModelAzure.VM);
    agent.readInventory(loop.now());
    agent.startShield(
        new ShieldPolicy(
            ShieldPolicy.Mode.AUTO,
            Duration.ofSeconds(2),
            Optional.of(Duration.ofMinutes(1)),
            OptionalLong.empty()));
    agent.shield().orElseThrow().setSpot(promises.flush.hasShield);
    agent.startTuning();
    approval = null;
    loop.drive(agent);
  }

  private void restart() {
    history.note(() -> "the agent is killed, and starts again");
    promises.hasRestarted = true;
    promises.hasForgotten |= store.health != ModelStore.Health.WELL;
    kernel.keepPaused(Set.of());
    start();
  }

  private void poll() {
    nextPoll = loop.now().plus(POLL);
    loop.after(POLL, this::poll);
    if (trouble.strikes("poll")) {
      return;
    }
    boolean wasAtPeace = azure.noticed == null;
    Document document = azure.serve();
    if (wasAtPeace && azure.noticed != null) {
      promises.watchTheBudget(ModelCluster.CHECKPOINT.plus(OTHER_GRACE));
      promises.saving.watchEachJobsClock();
    }
    loop.tell(() -> agent.evictions().polled(document, loop.now()));
    promises.hasStopped |=
        azure.noticed != null
            && document.events().stream()
                .noneMatch(event -> EventPolicy.callsForRelease(event, ModelAzure.VM));
    if (jetpackWatches) {
      beJetpack(document);
    }
  }

  /** It runs its hook for an eviction, and takes the hook's success for an approval. */
  private void beJetpack(Document document) {
    Optional<Event> event =
        document.events().stream().filter(listed -> listed.id().equals("main")).findFirst();
    if (approval == null && event.isPresent() && promises.otherProject.isDue()) {
      promises.otherProject.run(agent.evictions());
      loop.tell(() -> approval = agent.evictions().hookBegan(event.get().type(), loop.now()));
    } else if (approval != null && approval.answer().isPresent()) {
      HookApproval ended = approval;
      if (ended.answer().get().approved()) {
        promises.beforeApproval("main");
      }
      approval = null;
      loop.tell(ended::end);
      jetpackWatches = !ended.answer().get().approved();
    }
  }

  private JobOptions jobOptions() {
    SchedulerSource source =
        named -> {
          trouble.hang("look for a scheduler");
          return Optional.ofNullable(cluster).map(found -> new ModelScheduler(found, trouble));
        };
    return cluster == null
        ? new JobOptions(source, GracePeriod.fixed(Duration.ZERO), true, true)
        : new JobOptions(source, cluster.checkpoint, cluster.requeues, cluster.mayTrace);
  }

  private void runHooks(
      String phase, Map<String, String> environment, Supplier<Deadline> deadline, Log log) {
    trouble.hang("run the " + phase + " hooks");
  }

  private void acknowledge(String eventId) throws IOException {
    promises.beforeApproval(eventId);
    trouble.strike("acknowledge");
    history.note(() -> "Azure takes the acknowledgement of " + eventId);
    azure.acknowledged.add(eventId);
  }

  private final class Receiver implements Destination {
    @Override
    public String name() {
      return "the receiver";
    }

    @Override
    public void send(EventRecord record, Deadline deadline) throws IOException {
      promises.beforeReport(record);
      trouble.strike("report");
      records.add(record);
    }
  }

  private void checkWhatIsLeft() {
    for (ModelMount mount : scenario.bystanders) {
      Promises.check(
          mount.attached || isLeftToRestore(mount), "4: lost the mount at " + mount.point);
    }
    for (String key : agent.eventHistory().handled().reported()) {
      Promises.check(
          records.stream()
              .anyMatch(record -> key.equals(record.event().id() + " " + record.outcome())),
          "6: noted a report that nobody took");
    }
  }

  /** One that no path leads to, as below a dead Lustre, cannot be kept. */
  private boolean isLeftToRestore(ModelMount mount) {
    return world.superblocks.stream().anyMatch(above -> above.guarded && above.dead)
        && (store.health != ModelStore.Health.WELL
            || Progress.load(store).orElseThrow().displaced().stream()
                .anyMatch(saved -> saved.points().contains(mount.point)));
  }
}
