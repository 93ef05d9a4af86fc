package lustreguard.eviction;

import java.time.Duration;
import lustreguard.events.Event;

/** Which events call for a release, and with how much grace. */
public record EventPolicy(Duration preemptGrace, Duration otherGrace) {
  public static boolean callsForRelease(Event event, String vmName) {
    return event.names(vmName) && isEviction(event);
  }

  static boolean isEviction(Event event) {
    return event.is("Preempt") || event.is("Terminate");
  }

  /** The longest that holders may be given. The {@link Budget} cuts it to fit the notice. */
  Duration graceFor(Event event) {
    return event.is("Preempt") ? preemptGrace : otherGrace;
  }
}
