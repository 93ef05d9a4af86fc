package lustreguard.time;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Shares out a notice among the warning, the grace period with its hooks, and the release. Where
 * events overlap, the shortest of each part governs.
 */
public final class Budget {

  private final GracePeriod first;
  // Those of later events, each with the moment that it became known.
  private final Map<GracePeriod, Moment> later = new LinkedHashMap<>();
  private Duration grace;
  // The journal's prefix reads it, on whichever thread has something to say.
  private volatile @Nullable Moment deadline;
  private @Nullable Moment graceEnd;
  private @Nullable Moment callerGivesUp;

  /** A release without an event has no deadline. */
  public Budget(GracePeriod period, Optional<Moment> deadline) {
    first = period;
    grace = period.length();
    this.deadline = deadline.orElse(null);
  }

  public void shorten(Moment now, GracePeriod other, Moment otherDeadline) {
    if (!other.equals(first)) {
      later.putIfAbsent(other, now);
    }
    Duration otherGrace = other.length();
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
    return leaving(grace, warned, warned.plus(wanted));
  }

  /** The same for a job that is saving on its warning. */
  public Moment warningEndWhileSaving(Moment warned, GracePeriod wanted) {
    Moment everybodys = warningEnd(warned, wanted.length());
    Moment end = deadline;
    if (!wanted.isAuto() || end == null) {
      return everybodys;
    }
    Duration forGrace =
        allowsSaving() ? Collections.min(List.of(grace, NoticeTimes.AFTER_A_LONG_WARNING)) : grace;
    return leaving(forGrace, warned, end).orLater(everybodys);
  }

  private Moment leaving(Duration afterwards, Moment start, Moment end) {
    Duration left = start.until(beforeReserve(end.plus(afterwards)));
    Duration kept = Collections.min(List.of(afterwards, left.dividedBy(2)));
    return end.orEarlier(start.plus(left.minus(kept)));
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

  /** For a process that got SIGTERM before the others, or after them. */
  public Moment ownGraceEnd(Moment asked) {
    return earliest(asked, (period, end) -> end);
  }

  /** Whether a process that is saving may have longer than the others. */
  public boolean allowsSaving() {
    return deadline != null
        && (first.isAuto() || later.keySet().stream().anyMatch(GracePeriod::isAuto));
  }

  /** For a process that is saving. It moves on with each write that is seen. */
  public Moment savingEnd(Moment asked, Optional<Moment> lastWrite) {
    Moment last = deadline;
    if (last == null) {
      return ownGraceEnd(asked);
    }
    return earliest(
        asked,
        (period, end) ->
            switch (period.extension()) {
              case NONE -> end;
              case WHILE_WRITING ->
                  lastWrite.map(at -> end.orLater(at.plus(GracePeriod.LONGEST_PAUSE))).orElse(end);
              case UNTIL_EXIT -> last;
            });
  }

  /** Each event allows its own period, from when it became known, and the first to end governs. */
  private Moment earliest(Moment asked, BiFunction<GracePeriod, Moment, Moment> extended) {
    Moment end = extended.apply(first, asked.plus(first.length()));
    for (Map.Entry<GracePeriod, Moment> other : later.entrySet()) {
      Moment began = asked.orLater(other.getValue());
      end = end.orEarlier(extended.apply(other.getKey(), began.plus(other.getKey().length())));
    }
    return beforeReserve(end);
  }

  /** The moment, or the last that still leaves the release its part. */
  public Moment beforeReserve(Moment wanted) {
    Moment end = deadline;
    Moment last = end == null ? wanted : wanted.orEarlier(end.minus(NoticeTimes.RESERVE));
    return callerGivesUp == null ? last : last.orEarlier(callerGivesUp.minus(NoticeTimes.RESERVE));
  }

  public Optional<Moment> deadline() {
    return Optional.ofNullable(deadline);
  }
}
