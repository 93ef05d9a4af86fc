package lustreguard.jobs;

import java.time.Duration;
import lustreguard.time.Moment;
import lustreguard.time.Pace;
import lustreguard.time.Tick;

/** When to ask again after processes that are expected to end. */
public final class ExitPace {
  private static final Duration LATEST = Duration.ofMillis(25);
  // A save may take minutes, and whoever has waited for seconds can wait a moment more.
  private static final Duration LONG_WAIT = Duration.ofSeconds(3);
  private static final Duration IN_A_LONG_WAIT = Duration.ofMillis(200);

  private final Pace pace;
  private Moment lastChange;
  private Moment notBefore;

  public ExitPace(Duration soonest, Moment now) {
    pace = new Pace(soonest, LATEST, now);
    lastChange = now;
    notBefore = now;
  }

  public boolean isDue(Tick tick) {
    return tick.hasReached(notBefore) && pace.isDue(tick);
  }

  public void changed(Moment now) {
    pace.changed(now);
    lastChange = now;
    notBefore = now;
  }

  public void looked(Moment now) {
    pace.looked(now);
    notBefore = now.isBefore(lastChange.plus(LONG_WAIT)) ? now : now.plus(IN_A_LONG_WAIT);
  }
}
