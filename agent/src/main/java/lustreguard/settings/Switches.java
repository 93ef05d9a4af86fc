package lustreguard.settings;

import java.util.List;
import java.util.Locale;

/** Reads "true", "Yes", "on", "0" and their like. */
public final class Switches {
  private static final List<String> ON = List.of("true", "yes", "on", "1", "enabled", "enable");
  private static final List<String> OFF = List.of("false", "no", "off", "0", "disabled", "disable");

  private Switches() {}

  public static boolean parse(String text) {
    if (!isOn(text) && !isOff(text)) {
      throw new BadValue(text, "is neither true nor false");
    }
    return isOn(text);
  }

  static boolean isOn(String text) {
    return ON.contains(text.toLowerCase(Locale.ROOT));
  }

  static boolean isOff(String text) {
    return OFF.contains(text.toLowerCase(Locale.ROOT));
  }
}
