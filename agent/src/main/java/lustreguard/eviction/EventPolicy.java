package lustreguard.eviction;

import java.time.Duration;
import lustreguard.events.Event;

/**
 * Which events call for a release, and with how much grace.
 *
 * @param checkpointTime what warned jobs may have before the grace period
 */
public record EventPolicy(Duration preemptGrace, Duration otherGrace, Duration checkpointTime) {
  /** Where no job is warned. */
  public EventPolicy(Duration preemptGrace, Duration otherGrace) {
    this(preemptGrace, otherGrace, Duration.ZERO);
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

  /** How long jetpack's hook waits for the proof: a minute, or more with a long grace period. */
  public Duration hookLimit(String eventType) {
    Duration needed = graceFor(Event.standingFor(eventType)).plus(checkpointTime).plusSeconds(30);
    return needed.compareTo(Duration.ofMinutes(1)) > 0 ? needed : Duration.ofMinutes(1);
  }

  /** The longest that holders may be given. The {@link Budget} cuts it to fit the notice. */
  Duration graceFor(Event event) {
    return event.is("Preempt") ? preemptGrace : otherGrace;
  }
}
