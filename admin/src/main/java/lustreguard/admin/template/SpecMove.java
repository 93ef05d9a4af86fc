package lustreguard.admin.template;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Takes a spec away from some nodes, and writes it out for the others that shared it. */
final class SpecMove {
  private SpecMove() {}

  /** A spec stays where it is if a node that keeps it is the parent of one that should lose it. */
  static void withdraw(
      Template template, Edits edits, Predicate<Spec> which, Predicate<Node> loses) {
    List<Node> keepers = new ArrayList<>();
    Set<Section> ofLosers = new HashSet<>();
    Set<Section> doomed = new HashSet<>();
    for (Node node : template.realNodes()) {
      if (loses.test(node)) {
        ofLosers.addAll(node.layers());
        specs(node, which).forEach(spec -> doomed.addAll(spec.layers()));
      } else {
        keepers.add(node);
      }
    }
    for (Node keeper : keepers) {
      if (ofLosers.contains(keeper.section())) {
        specs(keeper, which).forEach(spec -> spec.layers().forEach(doomed::remove));
      }
    }
    for (Section section : template.sections()) {
      if (doomed.contains(section)) {
        edits.remove(section);
        edits.explain(section.parent().orElseThrow(), "removed " + section);
      }
    }
    for (Node keeper : keepers) {
      for (Spec spec : specs(keeper, which)) {
        if (spec.layers().stream().anyMatch(doomed::contains)) {
          writeOut(template.text(), edits, keeper.section(), spec);
        }
      }
    }
  }

  private static List<Spec> specs(Node node, Predicate<Spec> which) {
    return node.specs().stream().filter(which).toList();
  }

  private static void writeOut(String text, Edits edits, Section node, Spec spec) {
    Map<String, Attribute> merged = new LinkedHashMap<>();
    spec.layers()
        .forEach(
            layer ->
                layer.attributes().forEach(entry -> merged.put(Section.fold(entry.key()), entry)));
    boolean amended = spec.node().equals(node);
    List<String> lines = new ArrayList<>();
    if (!amended) {
      lines.add(spec.section().header().span().of(text).strip());
    }
    merged.values().stream()
        .filter(entry -> !amended || !spec.section().attributes().contains(entry))
        .forEach(entry -> lines.add(entry.lines().of(text).strip()));
    if (amended) {
      lines.forEach(line -> edits.append(spec.section(), line));
    } else {
      // An inherited spec ran before the node's own, and those may need its mount.
      edits.prependChild(node, lines);
    }
    edits.explain(node, "keeps " + spec.section() + ", now in its own section");
  }
}
