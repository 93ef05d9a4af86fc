package lustreguard.flush;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import lustreguard.pacing.Bandwidth;
import lustreguard.time.Moment;
import org.jspecify.annotations.Nullable;

/**
 * The rate of a link on which RPCs arrive seconds apart, timed from one arrival to another. An
 * average over a fixed time cannot tell such a link from a fast one whose server has paused.
 */
final class ArrivalRate {
  // Arrivals closer together than this count as one, for a few seconds at most.
  private static final Duration QUIET = Duration.ofSeconds(1);
  private static final Duration LONGEST_GROUP = Duration.ofSeconds(3);

  private static final int AGREES = 3;
  // A log's few pages take as long as the wait for a sync, whatever the link.
  private static final long ENOUGH_TO_TIME = 256 << 10;

  private record Level(long bytes, Moment at) {}

  private Level latest;
  private Level endOfLastGroup;
  private @Nullable Moment groupBegan;
  private double bytesPerSecond;
  private long groupBytes;

  ArrivalRate(Moment now) {
    latest = new Level(0, now);
    endOfLastGroup = latest;
  }

  /** Takes what all targets together have unwritten. */
  void saw(long bytes, Bandwidth average, Moment at) {
    if (bytes > latest.bytes()) {
      // A writer hides what arrives.
      latest = new Level(bytes, at);
      endOfLastGroup = latest;
      groupBegan = null;
      bytesPerSecond = 0;
    } else if (bytes < latest.bytes()) {
      latest = new Level(bytes, at);
      // The server may have woken up, so the last figure no longer holds.
      bytesPerSecond = 0;
      groupBegan = requireNonNullElse(groupBegan, at);
    }
    if (groupBegan != null
        && !at.isBefore(latest.at().plus(QUIET).orEarlier(groupBegan.plus(LONGEST_GROUP)))) {
      long nanos = latest.at().since(endOfLastGroup.at()).toNanos();
      groupBytes = endOfLastGroup.bytes() - latest.bytes();
      double timed = groupBytes * 1e9 / Math.max(1, nanos);
      // A writer that refills at once hides nearly all arrivals, and then the average disagrees.
      boolean agrees = average.atLeast() > 0 && average.atLeast() < AGREES * timed;
      bytesPerSecond = agrees && groupBytes >= ENOUGH_TO_TIME ? timed : 0;
      endOfLastGroup = latest;
      groupBegan = null;
    }
  }

  /**
   * 0 while it is not known. The first RPC that is timed had partly arrived, so a longer wait for
   * the next lowers the figure, but not so far that a server's pause would pass for a slow link.
   */
  double bytesPerSecond(Moment now) {
    double byTheWait = groupBytes * 1e9 / Math.max(1, now.since(latest.at()).toNanos());
    return Math.max(bytesPerSecond / 2, Math.min(bytesPerSecond, byTheWait));
  }

  Moment lastArrival() {
    return latest.at();
  }
}
