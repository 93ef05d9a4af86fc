package lustreguard.settings;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads "3s", "3 s", "250ms", "1.5 min", "72h" or "1h30m". */
public final class Durations {
  private static final Pattern PART =
      Pattern.compile("\\G\\h*([0-9]{1,9}+(?:\\.[0-9]{1,9}+)?|\\.[0-9]{1,9}+)\\h*([a-z]+|$)");
  private static final Duration LONGEST = Duration.ofDays(365);

  private Durations() {}

  public static Duration parse(String text) {
    String plain = text.strip().toLowerCase(Locale.ROOT);
    Matcher part = PART.matcher(plain);
    Duration duration = Duration.ZERO;
    do {
      if (!part.find()) {
        throw notADuration(text);
      }
      BigDecimal number = new BigDecimal(part.group(1));
      if (part.group(2).isEmpty() && number.signum() != 0) {
        throw new BadValue(text, "needs a unit, as in " + part.group(1) + "s");
      }
      long unitMillis =
          switch (part.group(2)) {
            case "", "ms", "msec", "millisecond", "milliseconds" -> 1;
            case "s", "sec", "secs", "second", "seconds" -> 1000;
            case "m", "min", "mins", "minute", "minutes" -> 60_000;
            case "h", "hr", "hrs", "hour", "hours" -> 3_600_000;
            default -> throw notADuration(text);
          };
      duration = duration.plusMillis(number.multiply(BigDecimal.valueOf(unitMillis)).longValue());
    } while (part.end() < plain.length());
    if (duration.compareTo(LONGEST) > 0) {
      throw new BadValue(text, "is more than a year");
    }
    return duration;
  }

  static String format(Duration duration) {
    long millis = duration.toMillis();
    return millis % 1000 == 0 ? millis / 1000 + "s" : millis + "ms";
  }

  private static BadValue notADuration(String text) {
    return new BadValue(text, "is not a duration such as 500ms, 3s or 2m");
  }
}
