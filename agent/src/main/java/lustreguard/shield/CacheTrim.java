package lustreguard.shield;

import java.time.Duration;
import java.util.List;
import lustreguard.journal.Log;
import lustreguard.text.Text;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.PeriodicCall;

/**
 * Keeps the clean cache of each OST below a limit. To give back a lock discards the pages under it,
 * on one core for each OST, and half of a large node's memory would outlast any notice.
 */
final class CacheTrim {
  private static final Duration INTERVAL = Duration.ofSeconds(10);

  private final ShieldActions actions;
  private final long mebibytes;
  private final PeriodicCall<List<String>> trims;
  private final Log log;
  private boolean hasSaidSo;

  CacheTrim(ShieldActions actions, long maxCached, Log log, Moment now) {
    this.actions = actions;
    this.log = log;
    mebibytes = maxCached >> 20;
    trims = new PeriodicCall<>(now);
  }

  /** Takes the targets that have locks, since the others have nothing cached. */
  void advance(Tick tick, List<String> locked) {
    Call<List<String>> trim = trims.take().orElse(null);
    if (trim != null) {
      trims.repeatAt(tick.now().plus(INTERVAL), false, INTERVAL);
      if (!hasSaidSo && !trim.value().orElse(List.of()).isEmpty()) {
        hasSaidSo = true;
        log.info(
            "keeping the read cache of each OST to "
                + Text.bytes(mebibytes << 20)
                + ", so that a notice is enough to drop it; max-cached sets that");
      }
    }
    if (!locked.isEmpty()) {
      trims.ask(tick, () -> actions.trimCaches(locked, mebibytes));
    }
  }
}
