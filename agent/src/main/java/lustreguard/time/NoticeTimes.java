package lustreguard.time;

import java.time.Duration;

/**
 * The durations that share out an event's notice, from its start to its deadline. They work only
 * together, and NoticeTimesTest says how.
 */
public final class NoticeTimes {
  /** The most that Azure can be asked to give. */
  public static final Duration LONGEST_NOTICE = Duration.ofMinutes(15);

  /** The Date header has whole seconds, so the deadline is known no better than this. */
  public static final Duration DATE_RESOLUTION = Duration.ofSeconds(1);

  /** A jetpack that took longer to call its hook would miss most of a Preempt's notice. */
  public static final Duration JETPACK_POLLS_WITHIN = Duration.ofSeconds(20);

  // What "auto" gives everybody.

  /** From a job's warning to its SIGTERM. */
  public static final Duration WARNING = Duration.ofSeconds(10);

  /** From SIGTERM to SIGKILL on a Preempt. */
  public static final Duration PREEMPT_GRACE = Duration.ofSeconds(3);

  /** The same on any other event, whose notice is minutes that somebody pays for. */
  public static final Duration OTHER_GRACE = Duration.ofSeconds(20);

  /** What a warned job that is still saving leaves before the reserve, for its SIGTERM. */
  public static final Duration AFTER_A_LONG_WARNING = Duration.ofSeconds(3);

  // Counted back from the deadline.

  /** From here on, writes are paced on any VM. */
  public static final Duration PACING_BEGINS = Duration.ofMinutes(1);

  /** From here on, the RPC window of a slow OST is shortened. */
  public static final Duration RPC_WINDOW_SHORTENS = Duration.ofSeconds(20);

  /** No data is given up before this, however slow the link. */
  public static final Duration EARLIEST_GIVING_UP = Duration.ofSeconds(12);

  /** From here on, a release that is not proved is reported in half the usual time. */
  public static final Duration REPORTING_HURRIES = Duration.ofSeconds(10);

  /** From here on, the RPC window stays at its shortest, ready for giving up. */
  public static final Duration RPC_WINDOW_STAYS_SHORT = Duration.ofSeconds(7);

  /** Kept back from the jobs, for the release itself. */
  public static final Duration RESERVE = Duration.ofSeconds(5);

  /** Data that will not arrive is given up here, unless the link is very slow. */
  public static final Duration GIVING_UP = Duration.ofSeconds(4);

  /** A slow webhook is not waited for after this, so that a later outcome's record can go. */
  public static final Duration LAST_RECORD = Duration.ofSeconds(3);

  /** Data that is forecast to arrive by this is never given up. */
  public static final Duration FLUSH_MARGIN = Duration.ofSeconds(1);

  // What must fit into the reserve.

  /**
   * How far paced jobs may be ahead of the servers. The rest of the reserve is for the kill, the
   * unmount and a rate that was overestimated.
   */
  public static final Duration PACED_BACKLOG = RESERVE.dividedBy(2);

  /** A flush that ends this soon is quicker than giving up, however late it is. */
  public static final Duration SHORT_FLUSH = Duration.ofSeconds(2);

  /** After giving up: to connect again, unmount and acknowledge, once the last RPC has ended. */
  public static final Duration AFTER_THE_LAST_RPC = Duration.ofMillis(2500);

  /** How long an unmount may take before the file system is reported as held. */
  public static final Duration PROOF_PATIENCE = Duration.ofSeconds(3);

  /** How long the unmount waits for a requeue, whose commands may be on that file system. */
  public static final Duration REQUEUE_BEFORE_UNMOUNT = Duration.ofSeconds(1);

  /** How long the record waits for a requeue. */
  public static final Duration REQUEUE_BEFORE_RECORD = Duration.ofSeconds(3);

  /** How long the acknowledgement waits for a requeue. */
  public static final Duration REQUEUE_BEFORE_ACKNOWLEDGEMENT = Duration.ofSeconds(5);

  /** How long the acknowledgement waits for the record to be sent. */
  public static final Duration RECORD_DELIVERY = Duration.ofSeconds(2);

  private NoticeTimes() {}
}
