package lustreguard.admin.fleet.audit;

import static java.util.Comparator.comparing;

import java.util.List;
import java.util.stream.Stream;
import lustreguard.admin.fleet.inventory.Node;
import lustreguard.admin.fleet.inventory.NodeGroup;
import lustreguard.admin.fleet.inventory.NodeGroup.Deletion;
import lustreguard.admin.fleet.inventory.NodeGroup.Kind;
import lustreguard.admin.fleet.inventory.NodeGroup.Model;
import lustreguard.admin.fleet.inventory.Notification;

/** Whether a group's nodes will be told before Azure removes them, and what to do if not. */
enum Verdict {
  NOTIFIED(Level.OK, "", ""),
  NOTIFICATION_OFF(
      Level.GAP,
      "notification off",
      "Set EnableTerminateNotification = true on the node array (`lustre-guard-admin template patch`"
          + " does). Drain and terminate all its nodes, since only new ones get it, then apply the"
          + " template with `cyclecloud import_cluster --force`."),
  BEHIND_MODEL(
      Level.GAP,
      "behind the model",
      "The scale set has the notification, but these instances may predate it. Drain and terminate"
          + " them, so that CycleCloud replaces them."),
  REGULAR_IN_SPOT_SET(
      Level.GAP,
      "regular nodes in a Spot set",
      "A Spot scale set cannot have the notification, so its regular members get no notice at all."
          + " Move them to a node array of their own."),
  FORCED_DELETION(
      Level.GAP,
      "forced deletion",
      "The scale-in policy deletes by force, which skips the shutdown and the release that goes with"
          + " it. Turn it off: `az vmss update --ids ID --set scaleInPolicy.forceDeletion=false`."),
  UNREADABLE(Level.UNKNOWN, "not read", "Its instances could not be listed; the error says why."),
  UNREPORTED(
      Level.UNKNOWN,
      "not reported",
      "Azure's reply does not say whether these nodes have the notification. `lustre-guard-admin fleet"
          + " drill` on one of them shows it."),
  SPOT(
      Level.NOTE,
      "Spot",
      "An eviction raises Preempt, which needs no setting. Azure has no Terminate event for Spot,"
          + " so on scale-in Lustre is released only if the VM shuts down cleanly."),
  SINGLE_VM(
      Level.NOTE,
      "single VM",
      "Without the notification, Lustre is released when the VM shuts down. From CycleCloud 8.9.1"
          + " a single node can have it, and `lustre-guard-admin template patch` asks for it."),
  EMPTY(
      Level.NOTE,
      "no nodes",
      "A flexible set's nodes get the notification from the template and not from the set, so audit"
          + " again while some are running."),
  MAYBE_FORCED(
      Level.NOTE,
      "deletion may be forced",
      "These VMs are deleted with all their disks. Azure may then force the delete unless the caller"
          + " says otherwise, and that skips the shutdown.");

  /** From best to worst. */
  enum Level {
    OK,
    NOTE,
    UNKNOWN,
    GAP
  }

  final Level level;
  final String summary;
  final String advice;

  Verdict(Level level, String summary, String advice) {
    this.level = level;
    this.summary = summary;
    this.advice = advice;
  }

  /** The worst comes first. */
  static List<Verdict> of(NodeGroup group) {
    Verdict notice = ofNotice(group);
    if (group.deletion() == Deletion.FORCED) {
      return Stream.of(notice, FORCED_DELETION)
          .filter(verdict -> verdict != NOTIFIED)
          .sorted(comparing((Verdict verdict) -> verdict.level).reversed())
          .toList();
    }
    boolean needsShutdown = notice == SPOT || notice == SINGLE_VM;
    return needsShutdown && group.deletion() == Deletion.MAYBE_FORCED
        ? List.of(notice, MAYBE_FORCED)
        : List.of(notice);
  }

  private static Verdict ofNotice(NodeGroup group) {
    Model model = group.model();
    Model binding = group.kind() == Kind.UNIFORM ? model : null;
    // The model is enough to show this gap, and it counts when empty: the next node will have it.
    if (binding != null && !binding.spot() && binding.notification().equals(Notification.OFF)) {
      return NOTIFICATION_OFF;
    }
    if (!group.complete()) {
      return UNREADABLE;
    }
    if (binding != null && binding.notification().equals(Notification.UNKNOWN)) {
      return UNREPORTED;
    }
    List<Node> regular =
        group.nodes().stream().filter(node -> !node.spot() && !node.deleting()).toList();
    if (regular.stream().anyMatch(Node::behind)) {
      return BEHIND_MODEL;
    }
    if (regular.stream().anyMatch(node -> node.notification().equals(Notification.OFF))) {
      if (group.kind() == Kind.SINGLE_VM) {
        return SINGLE_VM;
      }
      return model != null && model.spot() ? REGULAR_IN_SPOT_SET : NOTIFICATION_OFF;
    }
    if (regular.stream().anyMatch(node -> node.notification().equals(Notification.UNKNOWN))) {
      return UNREPORTED;
    }
    if (binding == null && group.nodes().isEmpty()) {
      return EMPTY;
    }
    boolean spot =
        (binding != null && binding.spot()) || group.nodes().stream().anyMatch(Node::spot);
    return spot ? SPOT : NOTIFIED;
  }
}
