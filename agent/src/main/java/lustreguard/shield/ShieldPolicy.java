package lustreguard.shield;

import java.time.Duration;
import java.util.Optional;

/** The shield's settings. */
public record ShieldPolicy(Mode mode, Duration flushInterval, Optional<Duration> lockAge) {
  public static final ShieldPolicy OFF =
      new ShieldPolicy(Mode.OFF, Duration.ZERO, Optional.empty());

  /** {@code AUTO} is on for a Spot VM. */
  public enum Mode {
    AUTO,
    ON,
    OFF
  }
}
