package lustreguard.admin.fleet.inventory;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parts of a resource ID. Azure varies their letter case from one reply to the next. */
final class ResourceIds {
  private static final Pattern GROUP = Pattern.compile("(?i)/resourceGroups/([^/]+)");

  private ResourceIds() {}

  static String group(String id) {
    Matcher group = GROUP.matcher(id);
    return group.find() ? group.group(1) : "";
  }

  static boolean isScaleSet(String id) {
    return key(id).contains("/providers/microsoft.compute/virtualmachinescalesets/");
  }

  static String last(String id) {
    return id.substring(id.lastIndexOf('/') + 1);
  }

  static String key(String id) {
    return id.toLowerCase(Locale.ROOT);
  }
}
