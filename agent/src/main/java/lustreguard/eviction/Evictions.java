package lustreguard.eviction;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import lustreguard.events.Document;
import lustreguard.events.Event;
import lustreguard.journal.Log;
import lustreguard.record.FileSystemReport;
import lustreguard.record.ReleaseReport;
import lustreguard.release.Actions;
import lustreguard.release.Release;
import lustreguard.release.ReleaseRequest;
import lustreguard.release.ReleaseResult;
import lustreguard.release.SealKeeper;
import lustreguard.text.Text;
import lustreguard.time.GracePeriod;
import lustreguard.time.Moment;
import lustreguard.time.NoticeTimes;
import lustreguard.time.Tick;
import lustreguard.work.Machine;
import org.jspecify.annotations.Nullable;

/** Judges each poll, starts and stops the release, and sees every eviction through. */
public final class Evictions implements Machine {
  private enum State {
    /** No release is running, though a stopped one may still be saving its progress. */
    WATCHING,
    /** A listed event calls for the release. */
    EVICTING,
    /** Its event is no longer listed. Jobs have been signalled, so it runs on to an outcome. */
    FINISHING,
    /** The process is about to exit, and begins no release. */
    CLOSED
  }

  /** Makes the release that an event calls for. */
  @FunctionalInterface
  public interface Releases {
    Release begin(ReleaseRequest request, Predicate<Event> isStillListed, Tick tick);
  }

  private final EventPolicy policy;
  private final Releases releases;
  private final Actions actions;
  private final ExternalServices outside;
  private final EventHistory eventHistory;
  private final SealKeeper seals;
  private final Log log;
  private final LatestPoll polls;
  private final EventFilter filter;
  private final Map<String, Eviction> underway = new LinkedHashMap<>();
  private final List<Eviction> ending = new ArrayList<>();
  private final List<HookApproval> approvals = new ArrayList<>();
  private final JetpackHooks jetpackHooks;
  private @Nullable Cancellations cancellations;
  private State state = State.WATCHING;
  private Optional<Moment> listedDeadline = Optional.empty();
  private @Nullable Release latest;
  private @Nullable Moment keepsSealsUntil;

  public Evictions(
      EventPolicy policy,
      Releases releases,
      Actions actions,
      ExternalServices outside,
      EventHistory eventHistory,
      SealKeeper seals,
      Log log) {
    this.seals = seals;
    this.policy = policy;
    this.releases = releases;
    this.actions = actions;
    this.outside = outside;
    this.eventHistory = eventHistory;
    this.log = log;
    jetpackHooks = new JetpackHooks(actions.calls(), outside, log);
    polls = new LatestPoll(log);
    filter = new EventFilter(eventHistory, outside.jetpackWatches(), log);
  }

  /** Only the service restores a node. */
  void follow(Cancellations given) {
    cancellations = given;
  }

  /** Somebody on this node is letting Azure start an event. */
  void approving() {
    if (cancellations != null) {
      cancellations.keepSealed();
    }
  }

  private boolean isRestoring() {
    return cancellations != null && cancellations.isRestoring();
  }

  public void named(String name) {
    polls.named(name);
  }

  public void polled(Document polled, Moment requested) {
    polls.polled(polled, requested);
  }

  /** For {@code restore}: stops the release for good. Returns the events that it was for. */
  public List<Event> dismiss() {
    List<Event> pending = underway.values().stream().map(Eviction::event).toList();
    for (Event event : pending) {
      eventHistory.note(eventHistory.handled().withDismissed(event.id()));
      log.warn(event.label() + " is ignored from now on: lustre-guard restore was run");
    }
    if (cancellations != null) {
      cancellations.forget();
    }
    keepsSealsUntil = null;
    stopRelease();
    return pending;
  }

  /** Stops the release and begins no other, before the process exits. */
  public void close() {
    stopRelease();
    state = State.CLOSED;
  }

  /** jetpack is running the hook for events of that type. */
  public HookApproval hookBegan(String eventType, Moment now) {
    HookApproval approval =
        new HookApproval(
            eventType, now, policy.hookPatience(eventType), policy.hookLimit(eventType));
    approvals.add(approval);
    return approval;
  }

  /** Other projects' commands are running in a hook. It must say so before it asks for approval. */
  public void otherHooksBegan() {
    jetpackHooks.began();
  }

  public void otherHooksEnded() {
    jetpackHooks.ended();
  }

  void hookCame(String eventType, Tick tick) {
    jetpackHooks.hookCame(eventType);
    tick.wakeAt(tick.now());
  }

  @Override
  public void advance(Tick tick) {
    if (latest != null && !isReleasing()) {
      latest.advance(tick);
    }
    // A release that was stopped must have saved its progress before the next reads it.
    if (isReleasing() || (state == State.WATCHING && (latest == null || latest.isAtRest()))) {
      polls.take().ifPresent(poll -> judge(poll, tick));
    }
    if (isReleasing()) {
      Release release = release();
      release.allowSweep(state == State.EVICTING);
      release.awaitOtherHooks(jetpackHooks.areBusy(tick));
      release.expectEndBy(listedDeadline);
      release.advance(tick);
    }
    advanceEvictions(tick);
    if (!approvals.isEmpty()) {
      approvals.forEach(approval -> approval.advance(tick, this));
      approvals.removeIf(approval -> approval.answer().isPresent());
    }
    if (state == State.FINISHING && release().announcement().isPresent()) {
      standDown(release(), tick);
    }
    if (cancellations != null) {
      cancellations.advance(tick, state == State.WATCHING && polls.isTaken() && isAtRest());
      keepsSealsUntil = isRestoring() ? null : keepsSealsUntil;
    }
    keepSeals(tick);
    eventHistory.save(tick);
    assert isReleasing() != underway.isEmpty() : state + " with " + underway.keySet();
  }

  /** A release keeps its own while it lasts. */
  private void keepSeals(Tick tick) {
    seals.observe(tick);
    boolean isDue =
        !isReleasing()
            ? keepsSealsUntil != null && tick.now().isBefore(keepsSealsUntil)
            : jetpackHooks.wereInvolved();
    if (!isDue || state == State.CLOSED || latest == null) {
      return;
    }
    ReleaseReport report = latest.announcement().map(ReleaseResult::report).orElse(null);
    if (report != null && !report.dryRun()) {
      List<FileSystemReport> lookedAfter = isReleasing() ? report.fileSystems() : List.of();
      seals.seal(
          point -> lookedAfter.stream().noneMatch(part -> part.mountPoints().contains(point)),
          tick);
    }
  }

  private void advanceEvictions(Tick tick) {
    for (Eviction eviction : underway.values()) {
      eviction.advance(
          tick, isRestoring() ? List.of() : polls.events(), polls.vmName().orElseThrow());
      if (eviction.hasTriedToAcknowledge()) {
        approving();
      }
    }
    for (Eviction eviction : ending) {
      eviction.advance(tick, List.of(), polls.vmName().orElseThrow());
    }
    ending.removeIf(Eviction::isAtRest);
  }

  private void judge(LatestPoll.Poll poll, Tick tick) {
    List<Event> evictions = filter.evictionsIn(poll, approvals);
    listedDeadline = Optional.empty();
    for (Event event : evictions) {
      Optional<Moment> due = poll.document().deadlineOf(event);
      listedDeadline =
          listedDeadline.map(other -> other.orEarlier(due.orElse(other))).or(() -> due);
      evict(event, due.orElse(tick.now()), tick);
    }
    if (state == State.EVICTING && evictions.isEmpty()) {
      state = State.FINISHING;
    }
    if (cancellations != null) {
      cancellations.polled(poll.document(), poll.requested(), poll.vmName(), evictions);
    }
  }

  private void evict(Event event, Moment deadline, Tick tick) {
    GracePeriod grace = policy.graceFor(event);
    if (state == State.WATCHING) {
      latest =
          releases.begin(
              new ReleaseRequest(event, grace, Optional.of(deadline), true, true),
              polls::isListed,
              tick);
    }
    state = State.EVICTING;
    Release release = release();
    release.hurry(tick.now(), grace, deadline);
    if (!underway.containsKey(event.label())) {
      ExternalServices whom = outside;
      if (filter.isLeftToJetpack(event)) {
        whom = outside.leavingTheApprovalToJetpack();
      } else {
        jetpackHooks.expect(event);
      }
      underway.put(
          event.label(), new Eviction(event, deadline, release, actions, whom, eventHistory, log));
    }
  }

  private void standDown(Release running, Tick tick) {
    log.warn(
        running.cause().label()
            + " is no longer listed, and this VM is still here"
            + (running.report(tick.now()).dryRun() ? "" : wayBack(tick.now())));
    keepsSealsUntil =
        jetpackHooks.wereInvolved() ? tick.now().plus(NoticeTimes.LONGEST_NOTICE) : null;
    stopRelease();
    eventHistory.note(
        eventHistory.handled().trimmed(polls.events().stream().map(Event::id).toList()));
    running.advance(tick);
  }

  private String wayBack(Moment now) {
    return Optional.ofNullable(cancellations)
        .flatMap(Cancellations::restoresAt)
        .map(
            at ->
                ": it was cancelled, so the node will be restored in "
                    + Text.duration(now.until(at))
                    + ", or by lustre-guard restore")
        .orElse(": run lustre-guard restore to put it back to work");
  }

  private void stopRelease() {
    if (isReleasing()) {
      release().stop();
      state = State.WATCHING;
    }
    ending.addAll(underway.values());
    underway.clear();
    jetpackHooks.forgetEvents();
  }

  /** Only while one is running. */
  private Release release() {
    return requireNonNull(latest);
  }

  Collection<Eviction> underway() {
    return underway.values();
  }

  boolean hasPolledSince(Moment moment) {
    return polls.isTakenAndRequestedSince(moment);
  }

  boolean areOursAlone(List<Eviction> candidates) {
    return polls.areOursAlone(candidates.stream().map(Eviction::event).toList());
  }

  boolean isGoneSince(Moment moment, Tick tick) {
    return isReleasing() && !isRestoring() && release().isGoneSince(moment, tick);
  }

  /** When the VM may be taken, if it is to be. An event with no date may take it at once. */
  Optional<Moment> deadline(Moment now) {
    return state == State.EVICTING ? Optional.of(listedDeadline.orElse(now)) : Optional.empty();
  }

  boolean isWaitingForASave(Tick tick) {
    return isReleasing() && release().isWaitingForASave(tick);
  }

  public boolean isReleasing() {
    return state == State.EVICTING || state == State.FINISHING;
  }

  /** Whether a poll has shown that this VM is not being taken. */
  public boolean isNotEvicting() {
    return polls.isTaken() && !isReleasing();
  }

  /** Whether nothing is being released, sent or saved. */
  public boolean isAtRest() {
    return !isReleasing()
        && ending.isEmpty()
        && eventHistory.isSaved()
        && seals.isAtRest()
        && (latest == null || latest.isAtRest());
  }

  public Optional<String> vmName() {
    return polls.vmName();
  }

  /** Those that Azure now lists for this VM. */
  public List<Event> ownEvents() {
    return polls.ownEvents();
  }

  public Optional<Release> latestRelease() {
    return Optional.ofNullable(latest);
  }
}
