package lustreguard.flush;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import lustreguard.lustre.Target;
import lustreguard.time.Moment;

/**
 * One target's unwritten bytes over time. Lustre shows no bandwidth, so their fall is all there is.
 */
final class Backlog {
  private static final Duration WINDOW = Duration.ofSeconds(3);
  private static final Duration ENOUGH_TO_JUDGE = Duration.ofSeconds(1);

  private record Sample(long bytes, Moment at) {}

  private final Deque<Sample> samples = new ArrayDeque<>();
  private Target target;
  private Moment unchangedSince;

  Backlog(Target first, Moment at) {
    target = first;
    unchangedSince = at;
    saw(first, at);
  }

  void saw(Target reading, Moment at) {
    if (reading.dirtyBytes() != target.dirtyBytes()) {
      unchangedSince = at;
    }
    // While somebody writes, the fall understates what the network carries.
    if (reading.dirtyBytes() > target.dirtyBytes() || reading.dirtyBytes() < 0) {
      samples.clear();
    }
    target = reading;
    samples.add(new Sample(reading.dirtyBytes(), at));
    while (samples.getFirst().at().plus(WINDOW).isBefore(at)) {
      samples.removeFirst();
    }
  }

  /** The writers have ended, so the readings so far do not count. */
  void restart() {
    Sample last = samples.getLast();
    samples.clear();
    samples.add(last);
    unchangedSince = last.at();
  }

  Target target() {
    return target;
  }

  boolean isUnchangedFor(Duration time) {
    return !samples.getLast().at().isBefore(unchangedSince.plus(time));
  }

  double bytesPerSecond() {
    long nanos = watched().toNanos();
    return nanos == 0 ? 0 : (samples.getFirst().bytes() - target.dirtyBytes()) * 1e9 / nanos;
  }

  /** The RPCs that were on their way at either end of the time may have hidden some. */
  double mostBytesPerSecond() {
    return bytesPerSecond() + 2 * Target.USUAL_RPC_BYTES * 1e9 / Math.max(1, watched().toNanos());
  }

  /** False too while it is too early to say. */
  boolean willOutlast(Moment moment) {
    double seconds = samples.getLast().at().until(moment).toNanos() / 1e9;
    return isMeasured() && target.dirtyBytes() > bytesPerSecond() * seconds;
  }

  boolean isMeasured() {
    return watched().compareTo(ENOUGH_TO_JUDGE) >= 0;
  }

  private Duration watched() {
    return samples.getLast().at().since(samples.getFirst().at());
  }
}
