package lustreguard.settings;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads "16GiB", "16 GB", "512M" or "1.5g". Each unit is a power of 1024, as it is to Lustre. */
final class Sizes {
  private static final Pattern SIZE =
      Pattern.compile("(?i)([0-9]{1,7}(?:\\.[0-9]{1,9})?)\\h*(?:([mgt])(?:i?b?))?");

  private Sizes() {}

  static long mebibytes(String text) {
    Matcher size = SIZE.matcher(text.strip());
    if (!size.matches()) {
      throw new BadValue(text, "is not a size such as 512MiB or 16GiB");
    }
    if (size.group(2) == null) {
      throw new BadValue(text, "needs a unit, as in " + size.group(1) + "GiB");
    }
    int power = "mgt".indexOf(size.group(2).toLowerCase(Locale.ROOT));
    long mebibytes = (long) (Double.parseDouble(size.group(1)) * Math.pow(1024, power));
    if (mebibytes > 1 << 30) {
      throw new BadValue(text, "is more than 1024TiB");
    }
    return mebibytes;
  }

  static String format(long mebibytes) {
    return mebibytes % 1024 == 0 ? mebibytes / 1024 + "GiB" : mebibytes + "MiB";
  }
}
