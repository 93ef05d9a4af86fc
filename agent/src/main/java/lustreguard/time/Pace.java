package lustreguard.time;

import java.time.Duration;

/**
 * When to look again at something that the kernel does not announce: at once after a change, and
 * more seldom the longer that nothing happens.
 */
public final class Pace {
  private final Duration shortest;
  private final Duration longest;
  private Moment lastChange;
  private Moment next;

  public Pace(Duration shortest, Duration longest, Moment now) {
    this.shortest = shortest;
    this.longest = longest;
    lastChange = now;
    next = now;
  }

  public boolean isDue(Tick tick) {
    return tick.hasReached(next);
  }

  public void changed(Moment now) {
    lastChange = now;
    next = now;
  }

  public void looked(Moment now) {
    long gap = Math.max(shortest.toNanos(), now.since(lastChange).toNanos() / 4);
    next = now.plus(Duration.ofNanos(Math.min(gap, longest.toNanos())));
  }
}
