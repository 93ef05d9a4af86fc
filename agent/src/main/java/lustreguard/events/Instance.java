package lustreguard.events;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import lustreguard.text.JsonCodec;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * What the metadata service says of this VM. What it does not say is "".
 *
 * @param id lasts through reboots, and tells this VM from a later one with its name
 * @param simulated the answer came from {@code lustre-guard simulate}
 */
public record Instance(
    String name,
    String id,
    String size,
    String cluster,
    String nodeArray,
    String priority,
    boolean simulated) {
  /** The tag by which the simulator makes itself known. */
  public static final String SIMULATED_TAG = "lustre-guard-simulated";

  private static final int LONGEST_TEXT = 200;

  public boolean isSpot() {
    return isSpot(priority);
  }

  /**
   * Whether Azure can evict a VM of that priority: Spot, a tier of it such as SpotPlus, or Low,
   * which is its older name. A regular VM has Regular, or none.
   */
  public static boolean isSpot(String priority) {
    return priority.matches("(?i)Spot.*|Low");
  }

  static Instance parse(byte[] json) throws IOException {
    if (!(JsonCodec.EXACT.anyFrom(json) instanceof Map<?, ?> compute
        && compute.get("name") instanceof String name
        && !name.isBlank())) {
      throw new IOException("the reply has no name");
    }
    Map<String, String> tags = tags(compute);

    return new Instance(
        name,
        text(compute.get("vmId")),
        text(compute.get("vmSize")),
        lastPart(tags.getOrDefault("ClusterName", tags.getOrDefault("CycleCloudCluster", ""))),
        lastPart(tags.getOrDefault("CycleCloudNodeArray", "")),
        text(compute.get("priority")),
        tags.containsKey(SIMULATED_TAG));
  }

  /** CycleCloud's docs spell its tags in more than one letter case. The list is the exact form. */
  private static Map<String, String> tags(Map<?, ?> compute) {
    Map<String, String> tags = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    if (compute.get("tagsList") instanceof List<?> list) {
      for (Object entry : list) {
        if (entry instanceof Map<?, ?> tag) {
          tags.put(text(tag.get("name")), String.valueOf(tag.get("value")));
        }
      }
    }
    if (compute.get("tags") instanceof String joined) {
      for (String tag : joined.split(";", -1)) {
        String[] parts = tag.split(":", 2);
        tags.putIfAbsent(parts[0].strip(), parts.length == 2 ? parts[1] : "");
      }
    }
    return tags;
  }

  /** Of a path such as /sites/ID/clusters/NAME/nodearrays/NAME. */
  private static String lastPart(String path) {
    return text(path.substring(path.lastIndexOf('/') + 1));
  }

  private static String text(@Nullable Object value) {
    return Text.shorten(Document.text(value), LONGEST_TEXT);
  }
}
