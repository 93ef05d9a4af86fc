package lustreguard.admin.template;

import java.util.ArrayList;
import java.util.List;

/**
 * Whether one node or node array is protected.
 *
 * @param covered what is in place
 * @param gaps what leaves it unprotected, each with its cure
 * @param notes limits that are no fault of the template
 * @param unevaluated what only CycleCloud or the node can tell, so that the verdict does not cover
 *     it
 */
record Verdict(
    Section cluster,
    Section node,
    List<String> covered,
    List<String> gaps,
    List<String> notes,
    List<String> unevaluated) {
  /** An empty verdict for the checks to fill. */
  static Verdict on(Cluster cluster, Node node) {
    return new Verdict(
        cluster.section(),
        node.section(),
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>());
  }

  void noteIfComputed(String key, Value value) {
    if (value.kind() == Value.Kind.EXPRESSION) {
      unevaluated.add(key + " " + value.describe());
    }
  }

  boolean isProtected() {
    return gaps.isEmpty();
  }

  String title() {
    return node.header().type() + " " + node.name();
  }
}
