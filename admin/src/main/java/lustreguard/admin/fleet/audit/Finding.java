package lustreguard.admin.fleet.audit;

import static java.util.Comparator.comparing;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import lustreguard.admin.fleet.inventory.CycleTags;
import lustreguard.admin.fleet.inventory.Node;
import lustreguard.admin.fleet.inventory.NodeGroup;
import lustreguard.admin.fleet.inventory.NodeGroup.Kind;
import lustreguard.admin.fleet.inventory.NodeGroup.Model;
import lustreguard.admin.fleet.inventory.Notification;

/** One row of the audit: a scale set or single VM of CycleCloud's, and the verdicts on it. */
record Finding(NodeGroup group, CycleTags tags, List<Verdict> verdicts) {

  /** The worst. */
  Verdict verdict() {
    return verdicts.get(0);
  }

  /** "spot", "regular" or "mixed"; empty if unknown. */
  Optional<String> priority() {
    return models()
        .map(model -> model.spot() ? "spot" : "regular")
        .reduce((one, other) -> one.equals(other) ? one : "mixed");
  }

  /** A uniform set's model's, or else that of the worst-off VM. */
  Notification notification() {
    return models()
        .map(Model::notification)
        .min(comparing(Notification::state))
        .orElse(Notification.UNKNOWN);
  }

  /** The nodes that are behind the model; empty if unknown. */
  Optional<List<String>> behind() {
    if (!group.complete() || verdicts.contains(Verdict.UNREPORTED)) {
      return Optional.empty();
    }
    return Optional.of(
        group.nodes().stream()
            .filter(node -> node.behind() && !node.deleting())
            .map(Node::name)
            .toList());
  }

  private Stream<Model> models() {
    if (group.kind() != Kind.UNIFORM) {
      return group.nodes().stream().map(node -> new Model(node.spot(), node.notification()));
    }
    return Stream.ofNullable(group.model())
        .filter(model -> !model.notification().equals(Notification.UNKNOWN));
  }
}
