package lustreguard.settings;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import lustreguard.text.Text;

/** The settings with where each came from, and without secrets. */
public final class SettingsListing {
  private static final String DEFAULT = "default";

  private SettingsListing() {}

  /** The source is "FILE:LINE", a flag or "default". */
  public record Sourced(String value, String source) {}

  /** Sources are comments on lines of their own, since scripts read the other lines. */
  public static String text(Settings settings) {
    StringBuilder given = new StringBuilder();
    StringBuilder defaults = new StringBuilder("# The defaults:\n");
    settings
        .shown()
        .forEach(
            (setting, values) -> {
              List<String> places = settings.places(setting);
              String lines = SettingsFile.render(Map.of(setting, values));
              if (places.isEmpty()) {
                defaults.append(lines);
              } else {
                List<String> sources = sources(setting, places).stream().distinct().toList();
                given.append(
                    Text.escape("# " + setting.key() + ", from " + String.join(" and ", sources)));
                given.append('\n').append(lines).append('\n');
              }
            });
    return given.append(defaults).toString();
  }

  public static Map<String, List<Sourced>> withSources(Settings settings) {
    Map<String, List<Sourced>> all = new LinkedHashMap<>();
    settings
        .shown()
        .forEach(
            (setting, values) -> {
              List<String> sources = sources(setting, settings.places(setting));
              all.put(
                  setting.key(),
                  IntStream.range(0, values.size())
                      .mapToObj(
                          i ->
                              new Sourced(
                                  values.get(i), sources.isEmpty() ? DEFAULT : sources.get(i)))
                      .toList());
            });
    return all;
  }

  private static List<String> sources(Setting setting, List<String> places) {
    return places.stream()
        .map(place -> place.replaceFirst(": " + setting.key() + "$", ""))
        .toList();
  }
}
