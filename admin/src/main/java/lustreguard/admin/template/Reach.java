package lustreguard.admin.template;

import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Set;

/**
 * Which of a template's nodes can be given the spec. A node cannot opt out of a spec that it
 * inherits, so the spec must stay out of every section that an unsupported node is made of.
 */
final class Reach {
  private final Set<Section> forbidden;

  Reach(Template template) {
    forbidden =
        template.realNodes().stream()
            .filter(Reach::isBarred)
            .flatMap(node -> node.layers().stream())
            .collect(toSet());
  }

  /**
   * Whether the node must be without the spec. One that has it keeps it while the image is in
   * doubt: if the node works, taking the spec away would take its mount too.
   */
  static boolean isBarred(Node node) {
    Image image = Image.of(node);
    return image.isUnsupported() && (image.isHopeless() || !node.hasOurSpec());
  }

  /** Whether the spec can be written in this section. */
  boolean allows(Section section) {
    return !forbidden.contains(section);
  }

  /** Whether the node has the spec after a patch. */
  boolean serves(Node node) {
    return allows(node.section()) || (node.hasOurSpec() && !isBarred(node));
  }

  List<Node> served(Cluster cluster) {
    return cluster.realNodes().stream().filter(this::serves).toList();
  }
}
