package lustreguard.settings;

import java.io.ByteArrayInputStream;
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

  private SettingsJson() {}

  public static Layer read(InputStream in) throws IOException {
    Layer layer = new Layer();
    try {
      JetpackJson.read(in, GROUP).forEach((key, value) -> add(key.toString(), value, layer));
    } catch (BadValue e) {
      layer.complain(Text.reason(e));
    }
    return layer;
  }

  public static Layer parse(byte[] content) {
    try {
      return read(new ByteArrayInputStream(content));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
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
        layer.complain(setting.get(), place + ": expected a value, or a list of values");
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
