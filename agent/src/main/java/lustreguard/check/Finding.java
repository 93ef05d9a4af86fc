package lustreguard.check;

import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;

/** One answer of {@code check}. The cure is null when there is nothing to do. */
public record Finding(String subject, Level level, String message, @Nullable String cure) {
  /** Only a problem fails the check. */
  public enum Level {
    OK,
    WARNING,
    PROBLEM;

    @Override
    public String toString() {
      return Text.label(this);
    }
  }

  static Finding ok(String subject, String message) {
    return new Finding(subject, Level.OK, message, null);
  }

  static Finding warning(String subject, String message, String cure) {
    return new Finding(subject, Level.WARNING, message, cure);
  }

  public static Finding problem(String subject, String message, String cure) {
    return new Finding(subject, Level.PROBLEM, message, cure);
  }
}
