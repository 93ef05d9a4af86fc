package lustreguard.time;

import java.time.Duration;

/**
 * The time that processes have after a signal.
 *
 * @param length what everybody has
 * @param extension what a process that is saving has beyond that, before an event's deadline
 */
public record GracePeriod(Duration length, Extension extension) {
  /** What {@code auto} means on a Preempt. The VM is not paid for much longer either way. */
  public static final GracePeriod AUTO_PREEMPT =
      new GracePeriod(NoticeTimes.PREEMPT_GRACE, Extension.UNTIL_EXIT);

  /** After a job's warning. */
  public static final GracePeriod AUTO_WARNING =
      new GracePeriod(NoticeTimes.WARNING, Extension.UNTIL_EXIT);

  /** On any other event. */
  public static final GracePeriod AUTO_OTHER =
      new GracePeriod(NoticeTimes.OTHER_GRACE, Extension.WHILE_WRITING);

  /** A process that has written nothing for this long has stopped writing. */
  public static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);

  /** How much longer a process that is saving is waited for. */
  public enum Extension {
    NONE,
    WHILE_WRITING,
    UNTIL_EXIT
  }

  /** A hard limit. */
  public static GracePeriod fixed(Duration length) {
    return new GracePeriod(length, Extension.NONE);
  }

  public boolean isAuto() {
    return extension != Extension.NONE;
  }
}
