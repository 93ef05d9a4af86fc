package lustreguard.flush;

import java.time.Duration;
import lustreguard.pacing.Bandwidth;
import lustreguard.time.Moment;
import lustreguard.time.NoticeTimes;

/**
 * Whether what is unwritten will arrive before a deadline.
 *
 * @param unwritten on all targets, which share the node's link
 */
record Forecast(
    Moment now,
    Moment deadline,
    long unwritten,
    int targets,
    Bandwidth link,
    ArrivalRate arrivals) {
  private static final double NEVER_SECONDS = 1e6;

  /**
   * One target's fall says too little alone: on a slow link it comes in steps of whole RPCs, and it
   * speeds up when another target has finished.
   */
  boolean isTooSlow(Backlog backlog) {
    Moment limit =
        deadline.minus(NoticeTimes.FLUSH_MARGIN).orLater(now.plus(NoticeTimes.SHORT_FLUSH));
    // Where every RPC counts, one target that went on would keep the others from disconnecting.
    return timeToGiveUp().isBefore(deadline.minus(NoticeTimes.GIVING_UP))
        || ((backlog.target().hasBacklog() || link.atMost() > 0)
            && backlog.willOutlast(limit)
            && (cannotArriveBy(limit) || isHopeless()));
  }

  /** At the best rate, and though half of each target's next RPC may have arrived already. */
  private boolean cannotArriveBy(Moment limit) {
    return link.atMost() == 0
        || now.until(limit).compareTo(timeFor(unwritten - oneRpcEach() / 2, link.atMost())) < 0;
  }

  private boolean isHopeless() {
    return arrivals.bytesPerSecond(now) > 0
        && deadline
            .minus(NoticeTimes.FLUSH_MARGIN)
            .isBefore(
                arrivals.lastArrival().plus(timeFor(unwritten, arrivals.bytesPerSecond(now))));
  }

  /** On a very slow link that is sooner, since the RPCs in flight cannot be called back. */
  Moment timeToGiveUp() {
    Moment usual = deadline.minus(NoticeTimes.GIVING_UP);
    if (!isHopeless()) {
      return usual;
    }
    // The shortest window lets two RPCs go.
    Duration inFlight = timeFor(2 * oneRpcEach(), arrivals.bytesPerSecond(now));
    return deadline
        .minus(inFlight.plus(NoticeTimes.AFTER_THE_LAST_RPC))
        .orLater(deadline.minus(NoticeTimes.EARLIEST_GIVING_UP))
        .orEarlier(usual);
  }

  private long oneRpcEach() {
    return targets * link.rpcBytes();
  }

  private static Duration timeFor(long bytes, double bytesPerSecond) {
    return Duration.ofMillis((long) (Math.min(bytes / bytesPerSecond, NEVER_SECONDS) * 1000));
  }
}
