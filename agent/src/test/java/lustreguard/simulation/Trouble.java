package lustreguard.simulation;

import java.io.IOException;
import java.util.SplittableRandom;
import lustreguard.time.Clock;
import lustreguard.time.Moment;

/** Passing faults: calls that fail, are slow or never return. They stop at a drawn moment. */
final class Trouble {
  private final SplittableRandom random;
  private final int oneIn;
  private final Moment until;
  private Clock clock;
  private History history;
  private boolean struck;

  /** With 0 there are none. */
  Trouble(SplittableRandom random, int oneIn, Moment until) {
    this.random = random;
    this.oneIn = oneIn;
    this.until = until;
  }

  void attach(Clock time, History record) {
    clock = time;
    history = record;
  }

  boolean strikes(String what) {
    if (oneIn == 0 || !clock.now().isBefore(until) || random.nextInt(oneIn) != 0) {
      return false;
    }
    struck = true;
    history.note(() -> "trouble: " + what);
    return true;
  }

  void strike(String what) throws IOException {
    fail(what);
    hang(what);
  }

  void fail(String what) throws IOException {
    if (strikes(what)) {
      throw new IOException("cannot " + what);
    }
  }

  void hang(String what) {
    if (strikes(what)) {
      throw VirtualLoop.Blocked.forEver();
    }
  }

  /** In nanoseconds. */
  long latency() {
    return 20_000L + random.nextInt(strikes("a slow call") ? 300_000_000 : 1_000_000);
  }

  /** Whether the run has had any. */
  boolean hasStruck() {
    return struck;
  }
}
