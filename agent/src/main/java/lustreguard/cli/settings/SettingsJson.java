package lustreguard.cli.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import lustreguard.util.Json;
import lustreguard.util.Text;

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
    JsonNode keys;
    try {
      keys = new String(content, UTF_8).isBlank() ? Json.object() : ownKeys(Json.parse(content));
    } catch (IOException e) {
      // Jackson's own message would quote the input, which may hold a secret.
      layer.complain("the lustre_guard keys are not valid JSON");
      return layer;
    }
    if (!keys.isObject() && !keys.isNull()) {
      layer.complain("the lustre_guard keys are not a JSON object");
    }
    keys.properties().forEach(field -> add(field.getKey(), field.getValue(), layer));
    return layer;
  }

  /**
   * jetpack prints the keys bare, wrapped in their group's name, or within the node's whole tree.
   * The rest of that tree has passwords in it, so not even a complaint may come from there.
   */
  private static JsonNode ownKeys(JsonNode root) {
    if (root.has(GROUP)) {
      return root.get(GROUP);
    }
    return root.path("cyclecloud").isObject() ? Json.object() : root;
  }

  private static void add(String key, JsonNode value, Layer layer) {
    String place = GROUP + "." + Text.shorten(key, 60);
    Optional<Setting> setting = Setting.named(key);
    if (setting.isEmpty()) {
      layer.complain(place + ": " + Setting.unknown(key));
      return;
    }
    for (JsonNode item : value.isArray() ? value.valueStream().toList() : List.of(value)) {
      if (item.isContainerNode()) {
        layer.complain(place + ": expected a value, or a list of values");
      } else {
        layer.add(setting.get(), item.asText(""), place);
      }
    }
  }

  public static String render(Map<Setting, List<String>> values) {
    ObjectNode json = Json.object();
    values.forEach((setting, list) -> json.set(setting.key(), Json.array(list)));
    return Json.compact(json);
  }
}
