package lustreguard.amlfs;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import lustreguard.text.Failure;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;

/** Turns what jetpack prints of the keys into the lines that the spec's mount-keys.sh reads. */
public final class SpecInput {
  private SpecInput() {}

  /** Lines of NAME=VALUE. Fails with status 2, and every problem, if the keys cannot be used. */
  public static List<String> of(Map<?, ?> tree, UnaryOperator<String> followLinks) {
    Map<String, String> given = new LinkedHashMap<>();
    flatten(AmlfsKeys.GROUP, tree, given);
    AmlfsKeys keys = new AmlfsKeys(given, followLinks);
    if (!keys.problems().isEmpty()) {
      throw Failure.usage(keys.problems().stream().map(SpecInput::describe).toList());
    }
    List<String> lines = new ArrayList<>();
    lines.add("client=" + keys.needsClient());
    lines.add("client_ver=" + Text.escape(keys.value(AmlfsKeys.CLIENT_VERSION)));
    lines.add("mirror=" + Text.escape(keys.value(AmlfsKeys.MIRROR)));
    for (AmlfsKeys.Request mount : keys.mounts()) {
      lines.add("group=" + mount.group());
      lines.add("source=" + mount.source());
      lines.add("point=" + mount.point().orElse(""));
      lines.add("options=" + mount.options());
    }
    return lines;
  }

  /** In a template, "a, b" without quotes is a list. */
  private static void flatten(String key, @Nullable Object value, Map<String, String> into) {
    if (value instanceof Map<?, ?> tree) {
      tree.forEach((name, below) -> flatten(key + "." + name, below, into));
    } else if (value instanceof List<?> items) {
      into.put(key, items.stream().map(String::valueOf).collect(joining(",")));
    } else {
      into.put(key, Objects.toString(value, ""));
    }
  }

  private static String describe(AmlfsKeys.Problem problem) {
    return (problem.isKnown() ? "" : "unknown key ")
        + Text.shorten(problem.key(), 60)
        + ": "
        + problem.words();
  }
}
