package lustreguard.shield;

import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The shield's settings.
 *
 * @param maxCached the most clean bytes that stay cached from one OST
 */
public record ShieldPolicy(
    Mode mode, Duration flushInterval, Optional<Duration> lockAge, OptionalLong maxCached) {
  public static final ShieldPolicy OFF =
      new ShieldPolicy(Mode.OFF, Duration.ZERO, Optional.empty(), OptionalLong.empty());

  /** {@code AUTO} is on for a Spot VM. */
  public enum Mode {
    AUTO,
    ON,
    OFF
  }
}
