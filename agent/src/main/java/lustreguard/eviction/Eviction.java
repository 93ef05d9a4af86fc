package lustreguard.eviction;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import lustreguard.events.Event;
import lustreguard.journal.Log;
import lustreguard.journal.Outage;
import lustreguard.record.Trouble;
import lustreguard.release.Actions;
import lustreguard.release.Release;
import lustreguard.release.ReleaseResult;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.Calls;
import org.jspecify.annotations.Nullable;

/** One event that called for a release: reports each outcome, then acknowledges. */
final class Eviction {
  private static final Duration JETPACK_NEVER_CALLS = Duration.ofSeconds(60);
  private static final Duration RETRY = Duration.ofMillis(500);
  private static final Duration REQUEST_LIMIT = Duration.ofSeconds(5);

  private final Event event;
  private final Moment deadline;
  private final Release release;
  private final Actions actions;
  private final ExternalServices outside;
  private final EventHistory eventHistory;
  private final Log log;
  private final Outage refusal;
  private final EventRecorder recorder;
  private final Set<AckPolicy> explained = EnumSet.noneOf(AckPolicy.class);
  private final Set<Trouble> counted = EnumSet.noneOf(Trouble.class);
  private @Nullable ReleaseResult announced;
  private @Nullable RecordDelivery delivery;
  private @Nullable Moment provedAt;
  private @Nullable Moment nextTry;
  private @Nullable Call<Boolean> acknowledgement;
  private int hooksRunning;
  private boolean hookWasCalled;
  private boolean hasTriedToAcknowledge;
  private boolean isWaitingForJobs;

  Eviction(
      Event event,
      Moment deadline,
      Release release,
      Actions actions,
      ExternalServices outside,
      EventHistory eventHistory,
      Log journal) {
    this.event = event;
    this.deadline = deadline;
    this.release = release;
    this.actions = actions;
    this.outside = outside;
    this.eventHistory = eventHistory;
    log = actions.logFor(event, () -> Optional.of(deadline), journal);
    recorder = new EventRecorder(event, deadline, release, actions.calls(), outside, log);
    refusal = new Outage(log, "cannot acknowledge, and will keep trying", "Azure answers again");
  }

  void advance(Tick tick, List<Event> listed, String vmName) {
    recorder.advance(tick, vmName);
    report(tick, vmName);
    isWaitingForJobs =
        provedAt != null && release.isAnybodyAtWork(tick) && isThereTimeForJobs(tick);
    if (acknowledgement != null && !hasAnswer(acknowledgement, tick)) {
      return;
    }
    AckPolicy decision =
        AckPolicy.decide(
            new AckPolicy.Facts(
                event.id(),
                listed,
                vmName,
                isReleased(),
                eventHistory.handled().acknowledged().contains(event.id()),
                outside.acknowledger().isPresent(),
                isWaitingForJetpack(tick),
                isWaitingForJobs));
    if (explained.add(decision) && !decision.explanation.isEmpty()) {
      log.info(decision.explanation);
    }
    if (decision != AckPolicy.ACKNOWLEDGE) {
      nextTry = null;
      return;
    }
    // Looks again, so that a file system mounted since the proof cannot go unnoticed.
    nextTry = requireNonNullElse(nextTry, tick.now());
    if (tick.hasReached(nextTry) && release.isGoneSince(nextTry, tick)) {
      acknowledge(tick);
    }
  }

  /**
   * A Spot VM goes at its deadline anyway. A Terminate's notice is minutes that somebody pays for.
   */
  private boolean isThereTimeForJobs(Tick tick) {
    return event.is("Preempt")
        ? !tick.hasReached(deadline)
        : !tick.hasReached(release.graceEnd(tick.now())) || release.isWaitingForASave(tick);
  }

  private void report(Tick tick, String vmName) {
    Optional<ReleaseResult> latest =
        release.announcement().filter(found -> !found.report().dryRun());
    if (delivery == null
        && latest.isPresent()
        && (announced == null || announced.number() < latest.get().number())) {
      ReleaseResult next = latest.get();
      announced = next;
      provedAt = null;
      eventHistory.count(requireNonNull(next.report().outcome()));
      recorder.troubles(next.report()).stream().filter(counted::add).forEach(eventHistory::count);
      boolean isRepeat =
          next.number() == 1
              && eventHistory.handled().hasReported(event.id(), next.report().outcome());
      delivery =
          new RecordDelivery(
              actions,
              isRepeat ? List.of() : recorder.destinations(next),
              () -> recorder.record(vmName, next.report()),
              next.afterHooks(),
              tick.now(),
              deadline);
    }
    if (delivery != null && delivery.isOver(tick)) {
      ReleaseResult sent = requireNonNull(announced);
      if (delivery.tell(log)) {
        eventHistory.note(eventHistory.handled().withReported(event.id(), sent.report().outcome()));
      }
      delivery = null;
      provedAt = sent.report().isGone() ? tick.now() : null;
      report(tick, vmName);
    }
  }

  private void acknowledge(Tick tick) {
    assert requireNonNull(announced).report().isGone() && delivery == null : "not proved";
    ExternalServices.Acknowledger azure = outside.acknowledger().orElseThrow();
    hasTriedToAcknowledge = true;
    acknowledgement =
        actions
            .calls()
            .start(
                Calls.Lane.RELEASE,
                () -> {
                  azure.acknowledge(event.id());
                  return true;
                });
    tick.wakeAt(tick.now().plus(REQUEST_LIMIT));
  }

  private boolean hasAnswer(Call<Boolean> call, Tick tick) {
    if (!call.isSettled(tick, REQUEST_LIMIT)) {
      return false;
    }
    acknowledgement = null;
    if (call.value().isPresent()) {
      log.info("acknowledged: Azure may take the VM now");
      eventHistory.note(eventHistory.handled().withAcknowledged(event.id()));
    } else {
      refusal.down(call.problem().orElse("no answer in time"));
      nextTry = tick.now().plus(RETRY);
    }
    return true;
  }

  /**
   * jetpack must see the event before anyone approves it, and other projects' hooks must finish.
   */
  private boolean isWaitingForJetpack(Tick tick) {
    if (provedAt == null || !outside.jetpackWatches().getAsBoolean()) {
      return false;
    }
    Moment patience = provedAt.plus(JETPACK_NEVER_CALLS);
    return hookWasCalled
        ? hooksRunning > 0 && !tick.hasReached(patience.orLater(deadline))
        : !tick.hasReached(patience);
  }

  Event event() {
    return event;
  }

  /** Whether the latest outcome is a release, and its record has gone out. */
  private boolean isReleased() {
    return provedAt != null && release.isFinished();
  }

  /** Whether it is, and no job or {@code after} hook has a claim to the rest of the notice. */
  boolean isProved() {
    return isReleased() && !isWaitingForJobs;
  }

  /** Even a try that got no answer may have arrived. */
  boolean hasTriedToAcknowledge() {
    return hasTriedToAcknowledge;
  }

  /** Whether nothing of it is on its way out. */
  boolean isAtRest() {
    return delivery == null && acknowledgement == null;
  }

  void hookBegan() {
    hooksRunning++;
    hookWasCalled = true;
  }

  void hookEnded() {
    hooksRunning--;
  }
}
