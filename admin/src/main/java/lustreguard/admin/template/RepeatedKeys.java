package lustreguard.admin.template;

import java.util.HashMap;
import java.util.Map;
import lustreguard.text.Text;

/** Finds the project's keys that one node's section gives twice, so that only one value arrives. */
final class RepeatedKeys {
  private RepeatedKeys() {}

  static void check(Node node, Verdict verdict) {
    for (Section layer : node.layers()) {
      Map<String, Attribute> seen = new HashMap<>();
      Node.forEachKey(
          layer,
          (key, entry) -> {
            Attribute earlier = seen.put(key, entry);
            if (earlier != null
                && key.matches("(amlfs|lustre_guard)\\..*")
                && !Value.unquote(earlier.value()).equals(Value.unquote(entry.value()))) {
              verdict.gaps().add(describe(key, earlier, entry));
            }
          });
    }
  }

  private static String describe(String key, Attribute earlier, Attribute later) {
    return "%s is given twice (lines %d and %d), and only one counts; %s"
        .formatted(
            Text.shorten(key, 60),
            earlier.line(),
            later.line(),
            key.startsWith("amlfs.")
                ? "a further file system takes amlfs.NAME.mgs_ip and amlfs.NAME.mount_point"
                : "keep one, or list the values with commas");
  }
}
