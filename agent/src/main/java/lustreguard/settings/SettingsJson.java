package lustreguard.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import lustreguard.text.JsonCodec;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;

/** Settings as one JSON object: a template's keys from jetpack, or the agent's for its hooks. */
public final class SettingsJson {
  private static final String GROUP = "lustre_guard";
  private static final int LARGEST_MEBIBYTES = 4;

  private SettingsJson() {}

  public static Layer read(InputStream in) throws IOException {
    byte[] content = in.readNBytes(LARGEST_MEBIBYTES << 20);
    if (in.read() < 0) {
      return parse(content);
    }
    Layer layer = new Layer();
    layer.complain("the JSON with the lustre_guard keys is over " + LARGEST_MEBIBYTES + " MiB");
    return layer;
  }

  public static Layer parse(byte[] content) {
    Layer layer = new Layer();
    Object keys;
    try {
      keys = new String(content, UTF_8).isBlank() ? null : ownKeys(readOneValue(content));
    } catch (IOException e) {
      // Jackson's own message would quote the input, which may hold a secret.
      layer.complain("the lustre_guard keys are not valid JSON");
      return layer;
    }
    if (keys instanceof Map<?, ?> fields) {
      fields.forEach((key, value) -> add(key.toString(), value, layer));
    } else if (keys != null) {
      layer.complain("the lustre_guard keys are not a JSON object");
    }
    return layer;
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
  private static @Nullable Object ownKeys(@Nullable Object root) {
    if (root instanceof Map<?, ?> tree
        && (tree.containsKey(GROUP) || tree.get("cyclecloud") instanceof Map)) {
      return tree.get(GROUP);
    }
    return root;
  }

  private static void add(String key, @Nullable Object value, Layer layer) {
    String place = GROUP + "." + Text.shorten(key, 60);
    Optional<Setting> setting = Setting.named(key);
    if (setting.isEmpty()) {
      layer.complain(place + ": " + Setting.unknown(key));
      return;
    }
    for (Object item : value instanceof List<?> items ? items : Collections.singletonList(value)) {
      if (item instanceof Map || item instanceof List) {
        layer.complain(place + ": expected a value, or a list of values");
      } else {
        layer.add(setting.get(), Objects.toString(item, ""), place);
      }
    }
  }

  public static String render(Map<Setting, List<String>> values) {
    Map<String, List<String>> json = new LinkedHashMap<>();
    values.forEach((setting, list) -> json.put(setting.key(), list));
    try {
      return JsonCodec.EXACT.asString(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
