package lustreguard.record;

import java.time.Duration;
import java.time.Instant;
import java.util.OptionalLong;
import lustreguard.events.Event;
import org.jspecify.annotations.Nullable;

/**
 * How much time an event gave, in milliseconds. What is not known is null.
 *
 * @param givenMs from the poll that first showed the event to its NotBefore
 * @param deadlineMs from the start of the release, which an earlier event may have begun
 * @param graceMs what the settings allowed the holders, before it was cut to fit
 * @param graceAuto whether a process that was saving had longer than that
 */
public record NoticeGiven(
    @Nullable Long givenMs,
    @Nullable Long deadlineMs,
    @Nullable Long graceMs,
    @Nullable Boolean graceAuto) {
  public static final NoticeGiven UNKNOWN = new NoticeGiven(null, null, null);

  public NoticeGiven(@Nullable Long givenMs, @Nullable Long deadlineMs, @Nullable Long graceMs) {
    this(givenMs, deadlineMs, graceMs, null);
  }

  /**
   * Empty for an event with no date, or one that was due when it first showed: no release is in
   * time for that.
   */
  public OptionalLong spareAfter(long durationMs) {
    return deadlineMs == null || Long.valueOf(0).equals(givenMs)
        ? OptionalLong.empty()
        : OptionalLong.of(deadlineMs - durationMs);
  }

  /** What the event's own date tells, for a stored record that has no such key. */
  public static NoticeGiven byDate(Event event, Instant startedAt) {
    if (event.notBefore() == null) {
      return event.hasStarted() ? new NoticeGiven(0L, 0L, null) : UNKNOWN;
    }
    long left = Math.max(0, Duration.between(startedAt, event.notBefore()).toMillis());
    return new NoticeGiven(left, left, null);
  }
}
