package lustreguard.time;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Shares out a notice among the warning, the grace period with its hooks, and the release. Where
 * events overlap, the shortest of each part governs.
 */
public final class Budget {
  /** The part of the notice that is kept back from the grace period, for the release itself. */
  public static final Duration RESERVE = Duration.ofSeconds(5);

  /** The most that Azure can be asked to give. */
  public static final Duration LONGEST_NOTICE = Duration.ofMinutes(15);

  private Duration grace;
  // The journal's prefix reads it, on whichever thread has something to say.
  private volatile @Nullable Moment deadline;
  private @Nullable Moment graceEnd;
  private @Nullable Moment callerGivesUp;

  /** A release without an event has no deadline. */
  public Budget(Duration grace, Optional<Moment> deadline) {
    this.grace = grace;
    this.deadline = deadline.orElse(null);
  }

  public void shorten(Moment now, Duration otherGrace, Moment otherDeadline) {
    grace = otherGrace.compareTo(grace) < 0 ? otherGrace : grace;
    deadline = deadline().map(otherDeadline::orEarlier).orElse(otherDeadline);
    if (graceEnd != null) {
      graceEnd = graceEnd.orEarlier(now.plus(otherGrace));
    }
  }

  /** A limit that is no event's deadline: the steps keep to it, but nothing is given up for it. */
  public void finishBy(Moment end) {
    callerGivesUp = end;
  }

  /** For a scheduler that answers, but slowly. */
  public Duration forListingJobs(Moment now) {
    return now.until(beforeReserve(now.plus(Duration.ofSeconds(24)))).dividedBy(8);
  }

  /** A warning leaves the grace period its time, or half of what there is if both do not fit. */
  public Moment warningEnd(Moment warned, Duration wanted) {
    Moment end = warned.plus(wanted);
    Duration left = warned.until(beforeReserve(end.plus(grace)));
    Duration forGrace = Collections.min(List.of(grace, left.dividedBy(2)));
    return end.orEarlier(warned.plus(left.minus(forGrace)));
  }

  /** The grace period runs from the first SIGTERM, so that a slow scheduler does not eat it. */
  public void beginGrace(Moment now) {
    endGraceBy(now.plus(grace));
  }

  /** For a grace period that another process began. */
  public void endGraceBy(Moment end) {
    graceEnd = graceEnd == null ? end : graceEnd.orEarlier(end);
  }

  public boolean graceHasBegun() {
    return graceEnd != null;
  }

  /** Before the grace period has begun, as if it began now. */
  public Moment graceEnd(Moment now) {
    return beforeReserve(requireNonNullElse(graceEnd, now.plus(grace)));
  }

  /** For a holder that was found too late to be asked with the others. */
  public Moment lateGraceEnd(Moment asked) {
    return beforeReserve(asked.plus(grace));
  }

  /** The moment, or the last that still leaves the release its part. */
  public Moment beforeReserve(Moment wanted) {
    Moment end = deadline;
    Moment last = end == null ? wanted : wanted.orEarlier(end.minus(RESERVE));
    return callerGivesUp == null ? last : last.orEarlier(callerGivesUp.minus(RESERVE));
  }

  public Optional<Moment> deadline() {
    return Optional.ofNullable(deadline);
  }
}
