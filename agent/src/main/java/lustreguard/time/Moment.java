package lustreguard.time;

import java.time.Duration;

/**
 * A point on the monotonic clock, which does not move when the wall clock jumps. All processes of
 * one boot share that clock, so a saved moment stays valid until the next.
 */
public record Moment(long nanos) {
  public Moment plus(Duration delay) {
    return new Moment(nanos + delay.toNanos());
  }

  public Moment minus(Duration lead) {
    return new Moment(nanos - lead.toNanos());
  }

  public Duration since(Moment earlier) {
    return Duration.ofNanos(nanos - earlier.nanos);
  }

  /** Zero if the other has passed. */
  public Duration until(Moment later) {
    return Duration.ofNanos(Math.max(0, later.nanos - nanos));
  }

  /** Linux's monotonic clock counts from the boot, as the start of a process does. */
  public Duration sinceBoot() {
    return Duration.ofNanos(Math.max(0, nanos));
  }

  public boolean isBefore(Moment other) {
    return nanos - other.nanos < 0;
  }

  public Moment orLater(Moment other) {
    return isBefore(other) ? other : this;
  }

  public Moment orEarlier(Moment other) {
    return isBefore(other) ? this : other;
  }
}
