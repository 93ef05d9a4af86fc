package lustreguard.settings;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import lustreguard.text.Text;
import okhttp3.ResponseBody;

/** Lines of {@code key = value}, however the editor saved them. No message repeats a whole line. */
public final class SettingsFile {
  public static final Path DEFAULT = Path.of("/etc/lustre-guard.conf");

  static final int LARGEST = 1024 * 1024;
  private static final Pattern ASSIGNMENT =
      Pattern.compile("[\"']?([\\w. -]++)[\"']?\\h*+=(.*)", Pattern.DOTALL);
  private static final Pattern COMMENT = Pattern.compile("(^|\\h)#");
  private static final String OPENING_QUOTES = "\"'“‘";
  private static final String CLOSING_QUOTES = "\"'”’";

  private SettingsFile() {}

  /** The file, then FILE.d/*.conf in name order. Only the default file may be absent. */
  public static Layer read(Optional<Path> chosen) {
    Path file = chosen.orElse(DEFAULT);
    Layer all = read(file, chosen.isPresent());
    Path directory = Path.of(file + ".d");
    try (Stream<Path> entries = Files.list(directory)) {
      entries
          .filter(entry -> entry.getFileName().toString().matches("(?i)[^.].*\\.conf"))
          .sorted()
          .forEach(entry -> all.overrideWith(read(entry, true)));
    } catch (NoSuchFileException e) {
      // Most nodes have none.
    } catch (IOException | UncheckedIOException e) {
      all.complain(
          "cannot list "
              + directory
              + ": "
              + (e instanceof NotDirectoryException ? "it is not a directory" : Text.reason(e)));
    }
    return all;
  }

  private static Layer read(Path file, boolean mustExist) {
    Layer nothing = new Layer();
    try (InputStream in = Files.newInputStream(file)) {
      Layer layer = parse(in.readNBytes(LARGEST + 1), file.toString());
      layer.readFrom(file);
      return layer;
    } catch (AccessDeniedException e) {
      nothing.complain(file + ": permission denied; use sudo");
    } catch (NoSuchFileException e) {
      if (mustExist) {
        nothing.complain(Text.reason(e));
      }
    } catch (IOException e) {
      nothing.complain("cannot read " + file + ": " + Text.reason(e));
    }
    return nothing;
  }

  public static Layer parse(byte[] content, String name) {
    Layer layer = new Layer();
    String text = Windows1252Migration.apply(content, decode(content));
    if (content.length > LARGEST || text.indexOf('\0') >= 0) {
      layer.complain(name + ": this is not a settings file: it is over 1 MiB, or not text");
      return layer;
    }
    List<String> lines = text.lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      String line = trim(lines.get(i));
      if (!line.isEmpty() && !line.startsWith("#") && !line.startsWith(";")) {
        parseLine(line, name + ":" + (i + 1) + ": ", layer);
      }
    }
    return layer;
  }

  private static void parseLine(String line, String place, Layer layer) {
    Matcher assignment = ASSIGNMENT.matcher(line);
    if (!assignment.matches()) {
      layer.complain(place + "expected key = value");
      return;
    }
    String key = assignment.group(1).strip();
    Optional<Setting> setting = Setting.named(key);
    if (setting.isEmpty()) {
      layer.complain(place + Setting.unknown(key));
      return;
    }
    String named = place + setting.get().key();
    try {
      values(trim(assignment.group(2))).forEach(value -> layer.add(setting.get(), value, named));
    } catch (BadValue e) {
      layer.complain(setting.get(), named + ": " + Text.reason(e));
    }
  }

  /** One bare value, or quoted ones with commas between. In quotes, a doubled quote is itself. */
  private static List<String> values(String text) {
    List<String> values = new ArrayList<>();
    String rest = text;
    while (!rest.isEmpty() && OPENING_QUOTES.indexOf(rest.charAt(0)) >= 0) {
      String quote = String.valueOf(CLOSING_QUOTES.charAt(OPENING_QUOTES.indexOf(rest.charAt(0))));
      int end = rest.indexOf(quote, 1);
      while (end >= 0 && rest.startsWith(quote, end + 1)) {
        end = rest.indexOf(quote, end + 2);
      }
      if (end < 0) {
        throw new BadValue("a quote is not closed");
      }
      values.add(rest.substring(1, end).replace(quote + quote, quote));
      rest = trim(rest.substring(end + 1));
      if (rest.startsWith(",")) {
        rest = trim(rest.substring(1));
      } else if (!rest.isEmpty() && !rest.startsWith("#")) {
        throw new BadValue("text follows the closing quote");
      }
    }
    Matcher comment = COMMENT.matcher(rest);
    values.add(trim(comment.find() ? rest.substring(0, comment.start()) : rest));
    return values;
  }

  /** A file that reads back as the same settings. */
  public static String render(Map<Setting, List<String>> values) {
    StringBuilder text = new StringBuilder();
    values.forEach(
        (setting, list) ->
            list.forEach(
                value ->
                    text.append(setting.key())
                        .append(" = ")
                        .append(
                            value.matches("[\\w/:.@%?&=+-]+")
                                ? value
                                : '"' + value.replace("\"", "\"\"") + '"')
                        .append('\n')));
    return text.toString();
  }

  /** Takes off no-break spaces, byte order marks and DOS's end-of-file mark too. */
  static String trim(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && isBlank(text.charAt(start))) {
      start++;
    }
    while (start < end && isBlank(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }

  /** UTF-8, or what its byte order mark says. */
  private static String decode(byte[] content) {
    try {
      return ResponseBody.create(content, null).string();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean isBlank(char c) {
    return Character.isWhitespace(c)
        || Character.isSpaceChar(c)
        || c == 0xFEFF
        || c == 0x200B
        || c == 0x1A;
  }
}
