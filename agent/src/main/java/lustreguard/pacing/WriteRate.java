package lustreguard.pacing;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import lustreguard.lustre.Target;
import lustreguard.lustre.WriteStats;

/**
 * How fast the servers take one file system's data. Only time with a backlog can lower the figure,
 * so it survives a pause. Any other time shows no more than what the link can do at least.
 */
final class WriteRate {
  // Whole RPCs arrive at once, so on a slow link a short time says little.
  private static final double ENOUGH_SECONDS = 2;
  // The lower of two averages counts: one follows a fall quickly, and the other is steadier.
  private static final double SHORT_SECONDS = 3;
  private static final double LONG_SECONDS = 6;

  // A timed fall is credited with RPCs that had mostly arrived before it began.
  private static final double TRUSTED_FALL = 0.8;

  private record Interval(WriteStats written, double seconds) {}

  // Newest first.
  private final Deque<Interval> backlogged = new ArrayDeque<>();
  private double bytesPerSecond;
  private double stillSeconds;

  /** Returns whether the time between the two showed all that the link can do. */
  boolean learn(DirtySample start, DirtySample end) {
    double seconds = end.at().since(start.at()).toNanos() / 1e9;
    List<String> busy = start.backlogged();
    Optional<WriteStats> counted =
        end.written().flatMap(later -> start.written().map(later::minus));
    WriteStats written =
        counted.orElseGet(() -> new WriteStats(0, (long) (fall(start, end) * TRUSTED_FALL)));
    if (seconds <= 0 || written.bytes() < 0 || start.counted() != end.counted()) {
      return false;
    }
    long almostThere = Math.min(start.total(), 2 * Target.USUAL_RPC_BYTES * start.dirty().size());
    double atLeast = (written.bytes() - almostThere) / seconds;
    if (atLeast > 2 * bytesPerSecond) {
      backlogged.clear();
    }
    bytesPerSecond = Math.max(bytesPerSecond, atLeast);
    // Without the statistics, a fall is all that arrived only if no writer could add anything.
    boolean isWhole =
        !busy.isEmpty()
            && (counted.isPresent()
                ? !end.backlogged().isEmpty()
                : busy.stream().allMatch(target -> wasOverLimit(target, start, end)));
    // Scattered pages lie still on any link. So time in which nothing arrived counts only if a
    // writer was waiting, or once an RPC has arrived and left the backlog standing.
    if (isWhole && written.bytes() == 0 && !end.isFull()) {
      stillSeconds += seconds;
      return false;
    }
    if (isWhole) {
      add(new Interval(written, stillSeconds + seconds));
    }
    stillSeconds = 0;
    return isWhole;
  }

  private static long fall(DirtySample start, DirtySample end) {
    return start.dirty().keySet().stream()
        .mapToLong(target -> Math.max(0, start.bytesOf(target) - end.bytesOf(target)))
        .sum();
  }

  private static boolean wasOverLimit(String target, DirtySample start, DirtySample end) {
    DirtySample.Dirty later = end.dirty().get(target);
    return later != null && start.bytesOf(target) > later.limit();
  }

  private void add(Interval interval) {
    backlogged.addFirst(interval);
    while (latest(Double.MAX_VALUE).seconds() - backlogged.getLast().seconds() >= LONG_SECONDS) {
      backlogged.removeLast();
    }
    bytesPerSecond =
        isMeasured()
            ? Math.min(average(SHORT_SECONDS), average(LONG_SECONDS))
            : Math.max(bytesPerSecond, latest(ENOUGH_SECONDS).written().bytes() / ENOUGH_SECONDS);
  }

  private double average(double seconds) {
    Interval sum = latest(seconds);
    return sum.written().bytes() / sum.seconds();
  }

  /** The newest intervals, which together last that long if there are enough. */
  private Interval latest(double seconds) {
    Interval sum = new Interval(WriteStats.NONE, 0);
    for (Interval interval : backlogged) {
      if (sum.seconds() < seconds) {
        sum =
            new Interval(
                sum.written().plus(interval.written()), sum.seconds() + interval.seconds());
      }
    }
    return sum;
  }

  /** 0 until anything has been seen to arrive. */
  double bytesPerSecond() {
    return bytesPerSecond;
  }

  Bandwidth bandwidth() {
    double best =
        isMeasured() ? Math.max(average(SHORT_SECONDS), average(LONG_SECONDS)) : bytesPerSecond;
    WriteStats written = latest(LONG_SECONDS).written();
    return new Bandwidth(
        isMeasured() ? bytesPerSecond : 0,
        Math.max(bytesPerSecond, best) / TRUSTED_FALL,
        written.rpcs() > 0 ? written.bytes() / written.rpcs() : Target.USUAL_RPC_BYTES);
  }

  /** Whether the figure is more than a lower bound. */
  boolean isMeasured() {
    return latest(ENOUGH_SECONDS).seconds() >= ENOUGH_SECONDS;
  }

  /** Small files make many RPCs of few bytes, and need the whole window for them. */
  double rpcsPerSecond() {
    Interval sum = latest(LONG_SECONDS);
    return Math.max(
        bytesPerSecond / Target.USUAL_RPC_BYTES,
        sum.written().rpcs() / Math.max(sum.seconds(), ENOUGH_SECONDS));
  }
}
