package lustreguard.settings;

import lustreguard.text.Text;

/** A value that cannot be used. The message follows the setting's name. */
public final class BadValue extends IllegalArgumentException {
  BadValue(String message) {
    super(message);
  }

  BadValue(String value, String complaint) {
    super(Text.quote(Text.shorten(withoutUrl(value), 100)) + " " + complaint);
  }

  /** The webhook's may have been given to the wrong key. */
  static String withoutUrl(String text) {
    return text.replaceFirst("(?s)://.*", "://...");
  }
}
