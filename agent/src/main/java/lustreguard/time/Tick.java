package lustreguard.time;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The time, as one turn of the decisions sees it. To ask whether a moment has come is also to ask
 * for a turn when it does, so that no timer can be forgotten.
 */
public final class Tick {
  private final Moment now;
  private final Instant wallTime;
  private @Nullable Moment alarm;

  public Tick(Clock clock) {
    this(clock.now(), clock.wallTime());
  }

  private Tick(Moment now, Instant wallTime) {
    this.now = now;
    this.wallTime = wallTime;
  }

  Tick withoutAlarm() {
    return new Tick(now, wallTime);
  }

  public Moment now() {
    return now;
  }

  public Instant wallTime() {
    return wallTime;
  }

  public boolean hasReached(Moment moment) {
    if (now.isBefore(moment)) {
      wakeAt(moment);
      return false;
    }
    return true;
  }

  public void wakeAt(Moment moment) {
    alarm = alarm == null ? moment : alarm.orEarlier(moment);
  }

  /** When the next turn is due, if no observation comes first. */
  public Optional<Moment> alarm() {
    return Optional.ofNullable(alarm);
  }
}
