package lustreguard.admin.fleet.inventory;

import static java.util.Objects.requireNonNullElse;

import com.azure.resourcemanager.compute.models.ScheduledEventsProfile;
import com.azure.resourcemanager.compute.models.TerminateNotificationProfile;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;

/** The termination notification of a model or a VM. The timeout is in ISO 8601, as Azure has it. */
public record Notification(State state, @Nullable String timeout) {
  public static final Notification OFF = new Notification(State.OFF, null);
  public static final Notification UNKNOWN = new Notification(State.UNKNOWN, null);
  private static final String DEFAULT_TIMEOUT = "PT5M";

  /** From worst to best. */
  public enum State {
    OFF,
    UNKNOWN,
    ON
  }

  /** Empty if the resource is silent about it. */
  static Optional<Notification> from(@Nullable ScheduledEventsProfile events) {
    TerminateNotificationProfile profile =
        events == null ? null : events.terminateNotificationProfile();
    if (profile == null || profile.enable() == null) {
      return Optional.empty();
    }
    String timeout = requireNonNullElse(profile.notBeforeTimeout(), DEFAULT_TIMEOUT);
    return Optional.of(profile.enable() ? new Notification(State.ON, timeout) : OFF);
  }

  public boolean enabled() {
    return state == State.ON;
  }

  /** "off", "unknown" or "on, 10 min". */
  public String describe() {
    if (timeout == null) {
      return Text.label(state);
    }
    try {
      return "on, " + Text.duration(Duration.parse(timeout));
    } catch (DateTimeParseException | ArithmeticException e) {
      return "on, " + timeout;
    }
  }
}
