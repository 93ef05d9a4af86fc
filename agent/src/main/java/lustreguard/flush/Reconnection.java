package lustreguard.flush;

import java.time.Duration;
import lustreguard.lustre.Target;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.tuning.Tunable;
import lustreguard.tuning.Tuning;
import org.jspecify.annotations.Nullable;

/**
 * Waits until a target that is being activated again is connected. The write returns while the
 * client is still clearing up after itself, and an unmount in that instant sends no disconnect, or
 * never ends.
 */
final class Reconnection {
  // With a server that is down the write takes 100 s, unless an unmount ends it.
  private static final Duration FOR_A_SILENT_SERVER = Duration.ofSeconds(1);
  private static final Duration PATIENCE = Duration.ofSeconds(5);
  // Without debugfs, 2.17 does not show the state.
  private static final Duration UNSEEN = Duration.ofMillis(500);

  private final Tuning tuning;
  private final Tunable active;
  private final Moment lastMoment;
  private @Nullable Moment answered;
  private boolean isOver;

  /** Nobody may want the target deactivated any more. */
  Reconnection(Tuning tuning, Tunable active, boolean wasSilent, Moment now) {
    this.tuning = tuning;
    this.active = active;
    lastMoment = now.plus(wasSilent ? FOR_A_SILENT_SERVER : PATIENCE);
  }

  /** Takes a reading that was begun at that moment. */
  void saw(Target target, Moment begun) {
    if (answered != null && target.trouble().isEmpty()) {
      isOver |= !begun.isBefore(target.state().isEmpty() ? answered.plus(UNSEEN) : answered);
    }
  }

  void advance(Tick tick) {
    if (answered == null && tuning.isSettled(active)) {
      answered = tick.now();
    }
    isOver = isOver || tick.hasReached(lastMoment);
  }

  boolean isOver() {
    return isOver;
  }
}
