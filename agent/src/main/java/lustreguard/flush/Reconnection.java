package lustreguard.flush;

import java.time.Duration;
import lustreguard.lustre.Target;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import org.jspecify.annotations.Nullable;

/**
 * Activates a target again, and waits until it is connected. The write returns while the client is
 * still clearing up after itself, and an unmount in that instant sends no disconnect, or never
 * ends.
 */
final class Reconnection {
  // With a server that is down the write takes 100 s, unless an unmount ends it.
  private static final Duration FOR_A_SILENT_SERVER = Duration.ofSeconds(1);
  private static final Duration PATIENCE = Duration.ofSeconds(5);
  // Without debugfs, 2.17 does not show the state.
  private static final Duration UNSEEN = Duration.ofMillis(500);

  private final Call<Boolean> activation;
  private final Duration patience;
  private @Nullable Moment answered;
  private boolean isOver;

  Reconnection(FlushActions actions, String target, boolean wasSilent) {
    patience = wasSilent ? FOR_A_SILENT_SERVER : PATIENCE;
    activation = actions.setActive(target, true);
  }

  /** Takes a reading that was begun at that moment. */
  void saw(Target target, Moment begun) {
    if (answered != null && target.trouble().isEmpty()) {
      isOver |= !begun.isBefore(target.state().isEmpty() ? answered.plus(UNSEEN) : answered);
    }
  }

  void advance(Tick tick) {
    if (answered == null && activation.isDone()) {
      answered = tick.now();
    }
    isOver = isOver || tick.hasReached(activation.started().plus(patience));
  }

  boolean isOver() {
    return isOver;
  }
}
