package lustreguard.eviction;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import lustreguard.events.Event;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import org.jspecify.annotations.Nullable;

/** One run of jetpack's hook script. Its success is an approval, so promise 1 binds it. */
public final class HookApproval {
  private static final Duration FRESH_POLL = Duration.ofSeconds(2);

  /** Whether the event may be approved, and why in words. */
  public record Answer(boolean approved, String reason) {}

  private final String eventType;
  private final Moment began;
  private final Duration patience;
  private final Duration limit;
  private Moment waitingSince;
  private @Nullable List<Eviction> called;
  private @Nullable Moment provedAt;
  private @Nullable Answer answer;

  HookApproval(String eventType, Moment began, Duration patience, Duration limit) {
    this.eventType = eventType;
    this.began = began;
    this.patience = patience;
    this.limit = limit;
    waitingSince = began;
  }

  /** How long the answer may take. */
  public Duration limit() {
    return limit;
  }

  /** Whether jetpack will approve this event, as a poll made at that moment lists it. */
  boolean isFor(Event event, Moment polled) {
    return called == null && event.is(eventType) && !polled.isBefore(began);
  }

  public Optional<Answer> answer() {
    return Optional.ofNullable(answer);
  }

  /** The script has ended. */
  public void end() {
    if (called != null) {
      called.forEach(Eviction::hookEnded);
    }
    called = List.of();
    answer = requireNonNullElse(answer, new Answer(false, "the script has ended"));
  }

  void advance(Tick tick, Evictions evictions) {
    if (answer != null) {
      return;
    }
    waitingSince = evictions.isWaitingForASave(tick) ? tick.now() : waitingSince;
    boolean late = tick.hasReached(waitingSince.plus(patience).orEarlier(began.plus(limit)));
    List<Eviction> matching =
        evictions.underway().stream().filter(eviction -> eviction.event().is(eventType)).toList();
    if (called == null) {
      // If the service has just gone down, an event that was seen before will do.
      if (!evictions.hasPolledSince(began)
          && !(tick.hasReached(began.plus(FRESH_POLL)) && !matching.isEmpty())) {
        answer = late ? new Answer(false, "the scheduled events cannot be read") : null;
        return;
      }
      called = matching;
      called.forEach(Eviction::hookBegan);
      evictions.hookCame(eventType, tick);
    }
    // For any type: with the agent dead, this process is the one that releases.
    boolean proved = evictions.underway().stream().allMatch(Eviction::isProved);
    provedAt = proved ? requireNonNullElse(provedAt, tick.now()) : null;
    if (called.isEmpty() && (proved || late)) {
      answer = new Answer(false, "no " + eventType + " event names this VM");
    } else if (provedAt != null && !evictions.areOursAlone(matching)) {
      answer = new Answer(false, "the event names other VMs too, or is no longer listed");
    } else if (provedAt != null && evictions.isGoneSince(provedAt, tick)) {
      evictions.approving();
      answer = new Answer(true, "the release is proved");
    } else if (late) {
      answer = new Answer(false, "the release was not proved in time");
    }
  }
}
