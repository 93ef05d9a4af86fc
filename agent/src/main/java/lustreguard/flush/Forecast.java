package lustreguard.flush;

import java.time.Duration;
import lustreguard.lustre.Target;
import lustreguard.time.Moment;

/**
 * Whether what is unwritten will arrive before a deadline.
 *
 * @param unwritten on all targets, which share the node's link
 * @param bytesPerSecond the link's, as pacing has measured it and the falls allow; 0 if it is not
 *     known
 */
record Forecast(Moment now, Moment deadline, long unwritten, int targets, double bytesPerSecond) {
  // A flush that ends this soon is quicker than giving up, however late it is.
  private static final Duration ALL_BUT_DONE = Duration.ofSeconds(2);
  // To connect again, unmount and acknowledge, once the RPCs in flight have ended.
  private static final Duration AFTER_THE_LAST_RPC = Duration.ofMillis(2500);
  private static final Duration EARLIEST = Duration.ofSeconds(12);
  private static final double NEVER_SECONDS = 1e6;

  /**
   * One target's fall says too little alone: on a slow link it comes in steps of whole RPCs, and it
   * speeds up when another target has finished.
   */
  boolean isTooSlow(Backlog backlog) {
    Moment limit = deadline.minus(Flush.MARGIN).orLater(now.plus(ALL_BUT_DONE));
    return (backlog.target().hasBacklog() || bytesPerSecond > 0)
        && backlog.willOutlast(limit)
        && now.until(limit).compareTo(timeFor(unwritten - inFlight() / 2)) < 0;
  }

  /** On a very slow link that is sooner, since each target's last RPC cannot be called back. */
  Moment timeToGiveUp() {
    boolean isHopeless =
        bytesPerSecond > 0 && now.until(deadline).compareTo(timeFor(unwritten - inFlight())) < 0;
    return deadline
        .minus(isHopeless ? timeFor(inFlight()).plus(AFTER_THE_LAST_RPC) : Duration.ZERO)
        .orLater(deadline.minus(EARLIEST))
        .orEarlier(deadline.minus(Flush.GIVING_UP));
  }

  /** One RPC of each target, of which half may have arrived. */
  private long inFlight() {
    return targets * Target.USUAL_RPC_BYTES;
  }

  private Duration timeFor(long bytes) {
    double seconds = bytesPerSecond > 0 ? bytes / bytesPerSecond : Double.MAX_VALUE;
    return Duration.ofMillis((long) (Math.min(seconds, NEVER_SECONDS) * 1000));
  }
}
