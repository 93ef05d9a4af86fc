package lustreguard.admin.fleet.drill;

import java.util.ArrayList;
import java.util.List;
import lustreguard.admin.fleet.inventory.CycleTags;
import lustreguard.admin.fleet.inventory.Node;
import lustreguard.admin.fleet.inventory.Notification;

/** The node that a drill will destroy, and how. */
public record Plan(Node node, CycleTags tags) {

  /** The type of the event that the node should see. */
  public String event() {
    return node.spot() ? "Preempt" : "Terminate";
  }

  /** Why that event may not come. */
  List<String> warnings() {
    if (node.spot()) {
      return List.of();
    }
    if (node.notification().equals(Notification.UNKNOWN)) {
      return List.of(
          "Azure does not say whether the node has the notification, so it may get no Terminate");
    }
    if (!node.notification().enabled()) {
      return List.of(
          "the notification is off: no Terminate will come, and only a clean shutdown releases Lustre");
    }
    return node.behind()
        ? List.of("the node is behind its scale set's model, so it may get no Terminate")
        : List.of();
  }

  public List<String> describe() {
    List<String> lines = new ArrayList<>();
    lines.add("The drill destroys this VM, with its local disks and whatever is running on it:");
    lines.add("  node        " + node.name());
    if (node.hostName() != null) {
      lines.add("  host name   " + node.hostName());
    }
    lines.add("  cluster     " + tags.cluster());
    if (tags.nodeArray() != null) {
      lines.add("  node array  " + tags.nodeArray());
    }
    lines.add("  resource    " + node.id());
    lines.add(
        "  by          "
            + (node.spot()
                ? "a simulated Spot eviction, which really evicts it"
                : "a delete (notification " + node.notification().describe() + ")"));
    warnings().forEach(warning -> lines.add("Warning: " + warning + "."));
    return lines;
  }
}
