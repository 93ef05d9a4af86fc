package lustreguard.settings;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import lustreguard.scheduler.SchedulerKind;
import lustreguard.text.Text;
import okhttp3.HttpUrl;

/** The types of value. Each turns what a person wrote into one plain spelling, or refuses it. */
enum Kind {
  MOUNT_POINTS("PATH"),
  USERS("USER"),
  PATH("PATH"),
  PATH_OR_NONE("PATH|none"),
  NAME("NAME"),
  DURATION("TIME"),
  GRACE("auto|TIME"),
  GRACE_OR_NONE("auto|TIME"),
  FLUSH_INTERVAL("TIME"),
  LOCK_AGE("TIME|none"),
  MAX_UNWRITTEN("TIME|off"),
  MAX_CACHED("SIZE|off"),
  SWITCH("true|false"),
  SCHEDULER("NAME"),
  SHIELD("auto|on|off"),
  WEBHOOK_FORMAT("NAME"),
  WEBHOOK_ON("all|trouble"),
  ENDPOINT("URL"),
  SECRET_URL("URL");

  /** Unlike an empty value, it replaces what an earlier file says. */
  static final String NONE = "none";

  static final String SWITCHED_OFF = "off";

  static final String AUTO = "auto";

  private static final List<String> SCHEDULERS =
      Stream.concat(
              Stream.of("auto", "none"), Arrays.stream(SchedulerKind.values()).map(Text::label))
          .toList();
  private static final int LONGEST = 4000;

  final String label;

  Kind(String label) {
    this.label = label;
  }

  /** Whether that value is one that a flag may give relative to the working directory. */
  boolean isPath(String text) {
    return this == PATH || this == MOUNT_POINTS || (this == PATH_OR_NONE && !isNone(text));
  }

  boolean isRepeatable() {
    return this == MOUNT_POINTS || this == USERS;
  }

  /** More than one value only for a list, which is how a template repeats a setting. */
  List<String> read(String text) {
    if (text.length() > LONGEST) {
      throw new BadValue("the value is over " + LONGEST + " characters long");
    }
    if (!Text.escape(text).equals(text)) {
      throw new BadValue("the value holds a control character, or an invisible one");
    }
    return switch (this) {
      case MOUNT_POINTS -> Arrays.stream(text.split("[,;\\h]+(?=/|$)")).map(Kind::path).toList();
      case USERS -> Arrays.stream(text.split("[,;\\h]+")).filter(user -> !user.isEmpty()).toList();
      case PATH -> List.of(path(text));
      case PATH_OR_NONE -> List.of(isNone(text) ? NONE : path(text));
      case NAME -> List.of(name(text));
      case DURATION -> List.of(Durations.format(Durations.parse(text)));
      case GRACE -> List.of(grace(text));
      case GRACE_OR_NONE -> List.of(isNone(text) ? "0s" : grace(text));
      case FLUSH_INTERVAL -> List.of(flushInterval(text));
      case LOCK_AGE -> List.of(lockAge(text));
      case MAX_UNWRITTEN -> List.of(maxUnwritten(text));
      case MAX_CACHED -> List.of(maxCached(text));
      case SWITCH -> List.of(Boolean.toString(Switches.parse(text)));
      case SCHEDULER -> List.of(oneOf(SCHEDULERS, text));
      case SHIELD -> List.of(shield(text));
      case WEBHOOK_FORMAT -> List.of(webhookFormat(text));
      case WEBHOOK_ON -> List.of(oneOf(List.of("all", "trouble"), text));
      case ENDPOINT -> List.of(endpoint(text));
      case SECRET_URL -> List.of(url(text).toString());
    };
  }

  private static String path(String text) {
    if (!text.startsWith("/")) {
      throw new BadValue(text, "is not an absolute path");
    }
    try {
      String path = Path.of(SettingsFile.trim(text)).toString();
      if (!path.equals(SettingsFile.trim(path))) {
        throw new BadValue(text, "ends in a space");
      }
      return path;
    } catch (InvalidPathException e) {
      throw new BadValue(text, "cannot be a path in this machine's locale");
    }
  }

  private static String name(String text) {
    if (!text.matches("[^\\h,;*\"']+")) {
      throw new BadValue(text, "is not one name");
    }
    return text;
  }

  private static boolean isAmong(List<String> words, String text) {
    return words.contains(text.toLowerCase(Locale.ROOT));
  }

  /** A bare 0 is a time. */
  private static boolean isNone(String text) {
    return isAmong(List.of(NONE, "never"), text) || (Switches.isOff(text) && !text.equals("0"));
  }

  private static String grace(String text) {
    String word = SettingsFile.trim(text);
    if (isAmong(List.of(AUTO, "automatic"), word)) {
      return AUTO;
    }
    if (word.chars().noneMatch(Character::isDigit)) {
      throw new BadValue(text, "is not a duration such as 500ms, 3s or 2m, nor auto");
    }
    return Durations.format(Durations.parse(text));
  }

  private static String flushInterval(String text) {
    Duration interval = isNone(text) ? Duration.ZERO : Durations.parse(text);
    if (interval.toMillis() < 100 || interval.compareTo(Duration.ofHours(1)) > 0) {
      throw new BadValue(text, "is not from 100ms to 1h; for no flushes, set shield = off");
    }
    return Durations.format(interval);
  }

  private static String lockAge(String text) {
    if (isNone(text)) {
      return NONE;
    }
    Duration age = Durations.parse(text);
    if (age.toSeconds() < 1) {
      throw new BadValue(text, "is under 1s; to leave the locks to Lustre, give none");
    }
    return Durations.format(age);
  }

  private static String maxUnwritten(String text) {
    if (isNone(text) || isAmong(List.of("unlimited"), text)) {
      return SWITCHED_OFF;
    }
    Duration ahead = Durations.parse(text);
    if (ahead.toSeconds() < 1) {
      throw new BadValue(text, "is under 1s; to leave Lustre's limits alone, give off");
    }
    return Durations.format(ahead);
  }

  private static String maxCached(String text) {
    if (isNone(text) || isAmong(List.of("unlimited"), text)) {
      return SWITCHED_OFF;
    }
    long mebibytes = text.equals("0") ? 0 : Sizes.mebibytes(text);
    if (mebibytes < 64) {
      throw new BadValue(text, "is under 64MiB; to leave the cache to Lustre, give off");
    }
    return Sizes.format(mebibytes);
  }

  private static String shield(String text) {
    if (Switches.isOn(text) || Switches.isOff(text)) {
      return Switches.isOn(text) ? "on" : "off";
    }
    return oneOf(List.of("auto", "on", "off"), text);
  }

  private static String webhookFormat(String text) {
    return text.matches("(?i)(ms|microsoft)[ _-]?teams")
        ? "teams"
        : oneOf(List.of("record", "slack", "teams"), text);
  }

  private static String oneOf(List<String> choices, String text) {
    String name = text.toLowerCase(Locale.ROOT).replaceAll("[\\h_-]", "");
    if (!choices.contains(name)) {
      throw new BadValue(text, "is not one of " + String.join(", ", choices));
    }
    return name;
  }

  private static String endpoint(String text) {
    HttpUrl url = url(text);
    if (!url.encodedPath().equals("/")
        || url.query() != null
        || url.fragment() != null
        || !url.username().isEmpty()
        || !url.password().isEmpty()) {
      throw new BadValue("give only the scheme, host and port, as in http://127.0.0.1:8169");
    }
    return url.toString().replaceFirst("/$", "");
  }

  /** The message leaves the value out, since it may be a secret. */
  private static HttpUrl url(String text) {
    HttpUrl url = HttpUrl.parse(text);
    if (url == null) {
      throw new BadValue("the value is not an http:// or https:// URL");
    }
    return url;
  }
}
