package lustreguard.daemon;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import lustreguard.events.Document;
import lustreguard.events.Event;
import lustreguard.events.Instance;
import lustreguard.events.MetadataClient;
import lustreguard.events.Poller;
import lustreguard.eviction.Agent;
import lustreguard.eviction.Cancellations;
import lustreguard.eviction.Evictions;
import lustreguard.eviction.HookApproval;
import lustreguard.inventory.FileSystem;
import lustreguard.journal.Log;
import lustreguard.linux.Processes;
import lustreguard.publish.MetricsSnapshot;
import lustreguard.publish.Status;
import lustreguard.record.Version;
import lustreguard.release.Release;
import lustreguard.shield.Exposure;
import lustreguard.shield.Shield;
import lustreguard.shield.ShieldPolicy;
import lustreguard.time.Clock;
import lustreguard.time.Deadline;
import lustreguard.time.Moment;
import lustreguard.time.Wakeup;
import lustreguard.work.Call;
import lustreguard.work.Loop;
import lustreguard.work.Workers;

/** The {@link Agent} on its loop, with the poller that feeds it. Any thread may call it. */
public final class RunningAgent implements Poller.Listener {
  private static final Duration AT_EXIT = Duration.ofSeconds(3);

  private final Agent agent;
  private final Loop loop;
  private final Clock clock;
  private final MetadataClient metadata;
  private final Poller poller;
  private final Wakeup changed;
  private final AtomicBoolean wasAnswered = new AtomicBoolean();
  private boolean failing = true;
  private Optional<Release> ended = Optional.empty();

  /** The wake-up is signalled when the status has changed in a way that should not wait. */
  public RunningAgent(
      Agent agent, Loop loop, MetadataClient metadata, Wakeup changed, Clock clock, Log log) {
    this.agent = agent;
    this.loop = loop;
    this.clock = clock;
    this.metadata = metadata;
    this.changed = changed;
    poller = new Poller(metadata, this, clock, log);
    loop.drive(agent);
  }

  @Override
  public void polled(Document document, Moment sent) {
    loop.tell(() -> agent.evictions().polled(document, sent));
    wasAnswered.set(true);
    setFailing(false);
  }

  /** For each poll interval. The shield needs a turn even when the poll fails or hangs. */
  void takeMissedTurn() {
    if (!wasAnswered.getAndSet(false)) {
      loop.tell(() -> {});
    }
  }

  @Override
  public void pollFailed() {
    setFailing(true);
  }

  private void setFailing(boolean now) {
    if (failing != now) {
      failing = now;
      changed.signal();
    }
  }

  void named(String vmName) {
    loop.tell(() -> agent.evictions().named(vmName));
  }

  void described(Instance instance) {
    loop.tell(() -> agent.shield().ifPresent(shield -> shield.setSpot(instance.isSpot())));
  }

  void startShield(ShieldPolicy policy, Duration pollInterval) {
    loop.tell(() -> agent.startShield(policy).setPollInterval(pollInterval));
  }

  void restoreWhenCancelled(Cancellations.Restorer restorer) {
    loop.tell(() -> agent.restoreWhenCancelled(restorer));
  }

  void startTuning() {
    loop.tell(agent::startTuning);
    Workers.atExit("stop-tuning", this::stopTuning);
  }

  private void stopTuning() {
    loop.tell(agent::stopTuning);
    loop.runUntil(agent::hasPutBack, clock.after(AT_EXIT));
  }

  /** What a sudden death would cost now. */
  Exposure exposure(List<FileSystem> guarded) {
    Shield shield = loop.ask(agent::shield).orElseThrow();
    Call<Exposure> reading = loop.ask(() -> shield.measure(guarded, clock.now()));
    loop.runUntil(reading::isDone, clock.afterMillis(500));
    return loop.ask(() -> reading.value().orElse(new Exposure(shield.isOn(), null, null)));
  }

  /** Takes the turns that time calls for. Never returns. */
  void keepTime() {
    while (true) {
      loop.runUntil(() -> false, clock.after(Duration.ofDays(1)));
    }
  }

  /** The guarded file systems as they are now, or at the deadline as they last were. */
  List<FileSystem> readInventory(Deadline deadline) {
    loop.tell(() -> agent.readInventory(clock.now()));
    loop.runUntil(agent::hasInventory, deadline);
    return loop.ask(agent::guarded);
  }

  List<FileSystem> guarded() {
    return loop.ask(agent::guarded);
  }

  boolean isReleasing() {
    return loop.ask(agent.evictions()::isReleasing);
  }

  /** Whether a release has ended since the last call, and no other has begun. */
  boolean takeEndOfRelease() {
    return loop.ask(
        () -> {
          Optional<Release> latest = agent.evictions().latestRelease();
          boolean isNews = agent.evictions().isAtRest() && !latest.equals(ended);
          ended = isNews ? latest : ended;
          return isNews;
        });
  }

  boolean isNotEvicting() {
    return loop.ask(agent.evictions()::isNotEvicting);
  }

  HookApproval beginHook(String eventType) {
    HookApproval approval = loop.ask(() -> agent.evictions().hookBegan(eventType, clock.now()));
    poller.pollNow();
    return approval;
  }

  HookApproval.Answer awaitAnswer(HookApproval approval) {
    loop.runUntil(() -> approval.answer().isPresent(), clock.after(approval.limit().plus(AT_EXIT)));
    return loop.ask(approval::answer)
        .orElse(new HookApproval.Answer(false, "the release was not proved in time"));
  }

  void endHook(HookApproval approval) {
    loop.tell(approval::end);
  }

  void otherHooksBegan() {
    loop.tell(agent.evictions()::otherHooksBegan);
  }

  void otherHooksEnded() {
    loop.tell(agent.evictions()::otherHooksEnded);
  }

  List<Event> dismiss() {
    List<Event> dismissed = loop.ask(agent::dismiss);
    loop.runUntil(agent.evictions()::isAtRest, clock.after(AT_EXIT));
    return dismissed;
  }

  /** Stops, and lets the release save its progress. */
  void close() {
    poller.stop();
    loop.tell(agent.evictions()::close);
    loop.runUntil(agent.evictions()::isAtRest, clock.after(AT_EXIT));
  }

  MetricsSnapshot figures(Daemon.Options options, Instant startedAt) {
    // The end of a detached file system changes no mount table, so the list may be out of date.
    List<FileSystem> guarded = readInventory(clock.afterMillis(500));
    Exposure exposure = exposure(guarded);
    return loop.ask(
        () -> {
          Evictions evictions = agent.evictions();
          List<String> acknowledged = agent.eventHistory().handled().acknowledged();
          Status status =
              new Status(
                  new Status.Self(
                      Processes.OWN_PID,
                      Version.current(),
                      startedAt,
                      options.endpoint(),
                      evictions.vmName().orElse(null),
                      options.dryRun()),
                  poller.health(),
                  guarded.stream().map(Status.GuardedFileSystem::of).toList(),
                  evictions.ownEvents().stream()
                      .map(event -> Status.ListedEvent.of(event, acknowledged.contains(event.id())))
                      .toList(),
                  exposure);
          return new MetricsSnapshot(
              status,
              agent.eventHistory().eventCounts(),
              agent.eventHistory().outcomeCounts(),
              agent.eventHistory().troubleCounts(),
              agent.eventHistory().handled().acknowledgements(),
              evictions.latestRelease().map(release -> release.report(clock.now())));
        });
  }

  Poller poller() {
    return poller;
  }

  MetadataClient metadata() {
    return metadata;
  }

  Wakeup changes() {
    return changed;
  }
}
