package lustreguard.admin.template;

import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Turns terminate notifications on, in each node's own section, which beats what it inherits. */
final class NoticePatch {
  private final Optional<NoticePeriod> wanted;

  /**
   * @param wanted empty to keep the timeouts that the template has
   */
  NoticePatch(Optional<NoticePeriod> wanted) {
    this.wanted = wanted;
  }

  /** Azure refuses the notification on Spot, and how CycleCloud handles a single VM is unknown. */
  static boolean suits(Node node) {
    return node.isArray() || !node.maybeSpot();
  }

  void apply(Template template, Edits edits) {
    Reach reach = new Reach(template);
    List<Node> nodes =
        template.realNodes().stream().filter(reach::serves).filter(NoticePatch::suits).toList();
    Set<Section> timed =
        nodes.stream().filter(this::needsTimeout).map(Node::section).collect(toSet());
    for (Node node : nodes) {
      if (!node.value(NoticePeriod.SWITCH_KEY).alwaysTrue()) {
        set(edits, node, NoticePeriod.SWITCH_KEY, "true");
      }
      if (timed.contains(node.section())) {
        set(edits, node, NoticePeriod.TIMEOUT_KEY, wanted.orElse(NoticePeriod.DEFAULT).toString());
      } else if (wanted.isEmpty() && wouldInheritFrom(timed, node)) {
        Attribute kept = Section.last(node.layers(), NoticePeriod.TIMEOUT_KEY).orElseThrow();
        edits.append(node.section(), kept.lines().of(template.text()).strip());
        edits.explain(node.section(), "keeps its " + NoticePeriod.TIMEOUT_KEY);
      }
    }
  }

  private boolean needsTimeout(Node node) {
    Optional<NoticePeriod> present = NoticePeriod.of(node);
    return wanted.isPresent()
        ? !wanted.equals(present)
        : present.isEmpty() && !node.value(NoticePeriod.TIMEOUT_KEY).isOpen();
  }

  /** Whether a timeout that is added to a parent would override the one that the node has. */
  private static boolean wouldInheritFrom(Set<Section> timed, Node node) {
    return node.layers().stream()
        .filter(
            layer -> timed.contains(layer) || layer.attribute(NoticePeriod.TIMEOUT_KEY).isPresent())
        .reduce((earlier, later) -> later)
        .filter(timed::contains)
        .isPresent();
  }

  private static void set(Edits edits, Node node, String key, String value) {
    edits.set(node.section(), key, value);
    edits.explain(node.section(), "set " + key + " = " + value);
  }
}
