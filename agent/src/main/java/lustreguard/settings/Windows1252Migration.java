package lustreguard.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.util.Arrays;

/**
 * 1.0.0 read a settings file that was not UTF-8 as Windows-1252, so such a file must still open.
 */
final class Windows1252Migration {
  private Windows1252Migration() {}

  /** Takes the file's bytes, and the text that they gave. */
  static String apply(byte[] content, String decoded) {
    boolean wasUtf8 = Arrays.equals(new String(content, UTF_8).getBytes(UTF_8), content);
    return wasUtf8 || decoded.indexOf('\uFFFD') < 0
        ? decoded
        : new String(content, Charset.forName("windows-1252"));
  }
}
