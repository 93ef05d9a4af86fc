package lustreguard.eviction;

import java.time.Duration;
import lustreguard.events.Event;
import lustreguard.time.Budget;
import lustreguard.time.GracePeriod;
import lustreguard.time.NoticeTimes;

/**
 * Which events call for a release, and with how much grace.
 *
 * @param checkpointTime what warned jobs may have before the grace period
 */
public record EventPolicy(
    GracePeriod preemptGrace, GracePeriod otherGrace, GracePeriod checkpointTime) {
  /** With hard limits, where no job is warned. */
  public EventPolicy(Duration preemptGrace, Duration otherGrace) {
    this(
        GracePeriod.fixed(preemptGrace),
        GracePeriod.fixed(otherGrace),
        GracePeriod.fixed(Duration.ZERO));
  }

  public static boolean callsForRelease(Event event, String vmName) {
    return event.names(vmName) && isEviction(event);
  }

  static boolean isEviction(Event event) {
    return event.is("Preempt") || event.is("Terminate");
  }

  /**
   * Whether it calls for a release once jetpack is about to approve it, and not before. One that
   * has started is with the shutdown already, or is what this VM has just come back from.
   */
  static boolean callsForReleaseIfApproved(Event event) {
    return (event.is("Reboot") || event.is("Redeploy")) && !event.hasStarted();
  }

  /** The most that jetpack's hook waits for the proof, however long its jobs take to save. */
  public Duration hookLimit(String eventType) {
    boolean isAuto = graceFor(Event.standingFor(eventType)).isAuto() || checkpointTime.isAuto();
    return hookPatience(eventType).plus(isAuto ? NoticeTimes.LONGEST_NOTICE : Duration.ZERO);
  }

  /** How long it waits while nobody is saving: a minute, or more with a long grace period. */
  Duration hookPatience(String eventType) {
    Duration needed =
        graceFor(Event.standingFor(eventType))
            .length()
            .plus(checkpointTime.length())
            .plusSeconds(30);
    return needed.compareTo(Duration.ofMinutes(1)) > 0 ? needed : Duration.ofMinutes(1);
  }

  /** What holders may be given. The {@link Budget} cuts it to fit the notice. */
  GracePeriod graceFor(Event event) {
    return event.is("Preempt") ? preemptGrace : otherGrace;
  }
}
