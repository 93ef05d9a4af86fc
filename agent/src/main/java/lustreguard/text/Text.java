package lustreguard.text;

import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Locale;
import java.util.Optional;

/** Wording for people: escaping, counts, durations and suggestions. */
public final class Text {
  private Text() {}

  /**
   * Makes text from outside safe to print: it cannot end the line, move the cursor or reverse the
   * reading order.
   */
  public static String escape(String text) {
    int i = 0;
    while (i < text.length() && text.charAt(i) >= ' ' && text.charAt(i) <= '~') {
      i++;
    }
    if (i == text.length()) {
      return text;
    }
    StringBuilder out = new StringBuilder(text.substring(0, i));
    while (i < text.length()) {
      int point = text.codePointAt(i);
      i += Character.charCount(point);
      if (point == '\n') {
        out.append("\\n");
      } else if (point == '\r') {
        out.append("\\r");
      } else if (point == '\t') {
        out.append("\\t");
      } else if (isInvisible(point)) {
        out.append("\\u{").append(Integer.toHexString(point)).append('}');
      } else {
        out.appendCodePoint(point);
      }
    }
    return out.toString();
  }

  private static boolean isInvisible(int point) {
    int type = Character.getType(point);
    return type == Character.CONTROL
        || type == Character.FORMAT
        || type == Character.SURROGATE
        || type == Character.LINE_SEPARATOR
        || type == Character.PARAGRAPH_SEPARATOR;
  }

  /** With U+FFFD for each lone surrogate, which is how a name's stray bytes are carried. */
  public static String wellFormed(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        int[] points =
            text.codePoints()
                .map(point -> Character.getType(point) == Character.SURROGATE ? 0xFFFD : point)
                .toArray();
        return new String(points, 0, points.length);
      }
    }
    return text;
  }

  /** Escapes and quotes, so that the text cannot pass for the words around it either. */
  public static String quote(String text) {
    return '"' + escape(text.replace("\\", "\\\\").replace("\"", "\\\"")) + '"';
  }

  /** One word for a POSIX shell, whatever the text holds. */
  public static String shellWord(String text) {
    return "'" + text.replace("'", "'\\''") + "'";
  }

  public static String shorten(String text, int limit) {
    return text.length() <= limit ? text : text.substring(0, limit) + "...";
  }

  /** "1 process", "3 processes". */
  public static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : noun.endsWith("s") ? "es" : "s");
  }

  /** "512 B", "1.5 MiB". */
  public static String bytes(long count) {
    int power = (63 - Long.numberOfLeadingZeros(Math.max(1, count))) / 10;
    return power == 0
        ? count + " B"
        : String.format(
            Locale.ROOT, "%.1f %ciB", count / Math.pow(1024, power), "KMGTPE".charAt(power - 1));
  }

  /** "40 ms", "2.5 s", "10 min", "72 h". */
  public static String duration(Duration duration) {
    long millis = Math.max(0, duration.toMillis());
    if (millis < 1000) {
      return millis + " ms";
    }
    if (millis < 120_000) {
      long tenths = (millis + 50) / 100;
      return tenths / 10 + (tenths % 10 == 0 ? "" : "." + tenths % 10) + " s";
    }
    long minutes = (millis + 30_000) / 60_000;
    return minutes < 120 ? minutes + " min" : (minutes + 30) / 60 + " h";
  }

  /** The constant's name as users write it: {@code LOCKS_DROPPED} is "locks-dropped". */
  public static String label(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Why something failed, without Java's class names where the failure has words of its own. */
  public static String reason(Throwable failure) {
    if (failure instanceof NoSuchFileException) {
      return failure.getMessage() + ": no such file or directory";
    }
    if (failure instanceof AccessDeniedException) {
      return failure.getMessage() + ": permission denied";
    }
    if (failure instanceof FileAlreadyExistsException) {
      return failure.getMessage() + ": a file is in the way";
    }
    String message = failure.getMessage();
    return message == null || message.isBlank() ? failure.getClass().getSimpleName() : message;
  }

  /** The candidate that takes the fewest edits to reach from the word. */
  public static Optional<String> nearest(String word, Collection<String> candidates) {
    String typed = shorten(word, 64);
    return candidates.stream()
        .min((a, b) -> Integer.compare(distance(typed, a), distance(typed, b)));
  }

  private static int distance(String a, String b) {
    int[] row = new int[b.length() + 1];
    Arrays.setAll(row, j -> j);
    for (int i = 1; i <= a.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j <= b.length(); j++) {
        int substitution = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(substitution, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[b.length()];
  }
}
