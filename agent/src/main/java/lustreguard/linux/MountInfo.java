package lustreguard.linux;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Parses /proc/PID/mountinfo as it streams by: a crowded node's tables outgrow any heap. */
public final class MountInfo {
  private static final int DEVICE = 2;
  private static final int OPTIONS = 5;
  private static final int FIELDS = 9;

  private final Consumer<Mount> mounts;
  private byte[] line = new byte[512];
  private int length;
  // Most fields are the same as in the line before, whose text then serves again.
  private final byte[][] lastBytes = new byte[FIELDS][0];
  private final String[] lastText = new String[FIELDS];

  MountInfo(Consumer<Mount> mounts) {
    this.mounts = mounts;
    Arrays.fill(lastText, "");
  }

  public static List<Mount> parse(byte[] content) {
    List<Mount> all = new ArrayList<>();
    MountInfo parser = new MountInfo(all::add);
    parser.feed(content, content.length);
    parser.endLine();
    return all;
  }

  static void read(Fd directory, String path, Consumer<Mount> mounts) throws IOException {
    MountInfo parser = new MountInfo(mounts);
    directory.anyChunk(
        path,
        (chunk, size) -> {
          parser.feed(chunk, size);
          return false;
        });
  }

  private void feed(byte[] chunk, int size) {
    for (int start = 0; start < size; ) {
      int end = indexOf(chunk, '\n', start, size);
      if (length + end - start > line.length) {
        line = Arrays.copyOf(line, 2 * (length + end - start));
      }
      System.arraycopy(chunk, start, line, length, end - start);
      length += end - start;
      if (end < size) {
        endLine();
      }
      start = end + 1;
    }
  }

  /** A line that cannot be read is left out, so that it cannot hide the others. */
  private void endLine() {
    int[] ids = new int[2];
    boolean shared = false;
    boolean optional = false;
    int field = 0;
    for (int start = 0, end; start <= length && field < FIELDS; start = end + 1) {
      end = indexOf(line, ' ', start, length);
      if (optional) {
        optional = !(end - start == 1 && line[start] == '-');
        shared |= end > start && line[start] == 's';
      } else if (field < DEVICE) {
        ids[field++] = number(start, end);
      } else {
        remember(field, start, end);
        optional = field++ == OPTIONS;
      }
    }
    length = 0;
    if (field == FIELDS && ids[0] >= 0 && ids[1] >= 0) {
      emit(ids[0], ids[1], shared);
    }
  }

  private void emit(int id, int parentId, boolean shared) {
    Device device;
    try {
      device = Device.parse(lastText[DEVICE]);
    } catch (NumberFormatException e) {
      return;
    }
    mounts.accept(
        new Mount(
            id,
            parentId,
            device,
            lastText[3],
            lastText[4],
            lastText[5],
            shared,
            lastText[6],
            lastText[7],
            lastText[8]));
  }

  private void remember(int field, int start, int end) {
    byte[] last = lastBytes[field];
    if (!Arrays.equals(line, start, end, last, 0, last.length)) {
      lastBytes[field] = Arrays.copyOfRange(line, start, end);
      String text = KernelText.decode(lastBytes[field]);
      // A file system's options stay escaped, since a value may hold a comma.
      lastText[field] = field == FIELDS - 1 ? text : unescape(text);
    }
  }

  /** Negative unless it is one. */
  private int number(int start, int end) {
    long value = end > start && end - start <= 10 ? 0 : -1;
    for (int i = start; i < end && value >= 0; i++) {
      value = line[i] >= '0' && line[i] <= '9' ? value * 10 + line[i] - '0' : -1;
    }
    return value > Integer.MAX_VALUE ? -1 : (int) value;
  }

  private static int indexOf(byte[] bytes, char wanted, int start, int end) {
    int at = start;
    while (at < end && bytes[at] != wanted) {
      at++;
    }
    return at;
  }

  /** Undoes the kernel's octal escapes, such as {@code \040} for a space. */
  public static String unescape(String field) {
    if (field.indexOf('\\') < 0) {
      return field;
    }
    StringBuilder out = new StringBuilder();
    int i = 0;
    while (i < field.length()) {
      if (isEscape(field, i)) {
        out.append((char) Integer.parseInt(field, i + 1, i + 4, 8));
        i += 4;
      } else {
        out.append(field.charAt(i++));
      }
    }
    return out.toString();
  }

  private static boolean isEscape(String field, int at) {
    return field.charAt(at) == '\\'
        && at + 3 < field.length()
        && field.substring(at + 1, at + 4).chars().allMatch(digit -> digit >= '0' && digit <= '7');
  }
}
