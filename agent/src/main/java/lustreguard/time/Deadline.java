package lustreguard.time;

import java.time.Duration;

/** How long a blocking call may take. Decisions use {@link Tick} instead. */
public record Deadline(Clock clock, Moment moment) {
  /** Zero once it has passed. */
  public Duration remaining() {
    return clock.now().until(moment);
  }

  public boolean hasPassed() {
    return !clock.now().isBefore(moment);
  }

  public Deadline plus(Duration delay) {
    return new Deadline(clock, moment.plus(delay));
  }

  public Deadline minus(Duration lead) {
    return new Deadline(clock, moment.minus(lead));
  }

  /** For a step that must leave time for the next. */
  public Deadline halfway() {
    return clock.after(remaining().dividedBy(2));
  }
}
