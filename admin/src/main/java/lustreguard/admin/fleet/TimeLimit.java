package lustreguard.admin.fleet;

import java.time.Duration;
import lustreguard.settings.BadValue;
import lustreguard.settings.Durations;
import lustreguard.text.Text;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads "90s", "20m" or "1h30m". */
final class TimeLimit implements ITypeConverter<Duration> {
  @Override
  public Duration convert(String text) {
    try {
      Duration limit =
          Durations.parse(text.replaceAll("[ +]", "").replaceFirst("(?i),(?=[0-9]*s$)", "."));
      if (limit.compareTo(Duration.ZERO) > 0 && limit.toDays() < 1) {
        return limit;
      }
    } catch (BadValue e) {
      throw new TypeConversionException(Text.quote(text) + " is not a time such as 90s or 20m");
    }
    throw new TypeConversionException(Text.quote(text) + " is not between 0s and 24h");
  }
}
