package lustreguard.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import lustreguard.text.JsonCodec;
import org.jspecify.annotations.Nullable;

/** One group of keys, from what {@code jetpack config GROUP --json} prints. */
public final class JetpackJson {
  private static final int LARGEST_MEBIBYTES = 4;

  private JetpackJson() {}

  /** Throws {@link BadValue}, whose message repeats nothing of the input. */
  public static Map<?, ?> read(InputStream in, String group) throws IOException {
    byte[] content = in.readNBytes(LARGEST_MEBIBYTES << 20);
    if (in.read() >= 0) {
      throw new BadValue(
          "the JSON with the " + group + " keys is over " + LARGEST_MEBIBYTES + " MiB");
    }
    Object keys;
    try {
      keys = new String(content, UTF_8).isBlank() ? null : ownKeys(readOneValue(content), group);
    } catch (IOException e) {
      // Jackson's own message would quote the input, which may hold a secret.
      throw new BadValue("the " + group + " keys are not valid JSON");
    }
    if (keys != null && !(keys instanceof Map)) {
      throw new BadValue("the " + group + " keys are not a JSON object");
    }
    return keys == null ? Map.of() : (Map<?, ?>) keys;
  }

  private static @Nullable Object readOneValue(byte[] content) throws IOException {
    try (JsonParser parser = JsonCodec.EXACT.createParser(content)) {
      Object value = JsonCodec.EXACT.anyFrom(parser);
      if (parser.nextToken() != null) {
        throw new IOException("text follows the JSON value");
      }
      return value;
    }
  }

  /**
   * jetpack prints the keys bare, wrapped in their group's name, or within the node's whole tree.
   * The rest of that tree has passwords in it, so not even a complaint may come from there.
   */
  private static @Nullable Object ownKeys(@Nullable Object root, String group) {
    if (root instanceof Map<?, ?> tree
        && (tree.containsKey(group) || tree.get("cyclecloud") instanceof Map)) {
      return tree.get(group);
    }
    return root;
  }
}
