package lustreguard.admin.template;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import lustreguard.text.Text;

/** Lists the sections that make up each node: the defaults, what it extends, then its own. */
final class Inheritance {
  static final int MAX_DEPTH = 100;
  static final String ENDLESS = "goes round in a circle, or more than " + MAX_DEPTH + " deep";

  // A name has several sections when a cluster overrides a node of its parent cluster.
  private final Map<String, List<Section>> sectionsByName = new LinkedHashMap<>();
  private final Parameters parameters;

  private Inheritance(List<Section> clusterLayers, Parameters parameters) {
    this.parameters = parameters;
    for (Section cluster : clusterLayers) {
      Template.byName(cluster.children().stream().filter(Section::isNode).toList())
          .forEach(
              (name, node) ->
                  sectionsByName.computeIfAbsent(name, unused -> new ArrayList<>()).add(node));
    }
  }

  static List<Node> nodes(List<Section> clusterLayers, Parameters parameters) {
    Inheritance inheritance = new Inheritance(clusterLayers, parameters);
    return inheritance.sectionsByName.keySet().stream().map(inheritance::node).toList();
  }

  private Node node(String name) {
    Set<String> lineage = new LinkedHashSet<>();
    if (sectionsByName.containsKey(Node.DEFAULTS)) {
      collect(Node.DEFAULTS, new HashSet<>(), lineage);
    }
    collect(name, new HashSet<>(), lineage);
    // A node that the defaults extend is already listed, but its own entries still win.
    moveLast(name, lineage);
    List<Section> layers = lineage.stream().flatMap(each -> sections(each).stream()).toList();
    return new Node(sections(name), layers, parameters);
  }

  private void collect(String name, Set<String> descendants, Set<String> lineage) {
    if (lineage.contains(name)) {
      return;
    }
    descendants.add(name);
    Value parents = parameters.resolve(Section.last(sections(name), "Extends"));
    List<String> names = names(parents);
    for (String parent : names) {
      if (!sectionsByName.containsKey(parent)) {
        throw new MalformedTemplate(
            parents.line(),
            "Extends names %s, which is no node of this cluster; the nearest is %s"
                .formatted(
                    Text.quote(Text.shorten(parent, 60)),
                    Text.quote(Text.nearest(parent, sectionsByName.keySet()).orElse(""))));
      }
      if (descendants.contains(parent) || descendants.size() > MAX_DEPTH) {
        throw new MalformedTemplate(parents.line(), "Extends " + ENDLESS);
      }
      collect(parent, descendants, lineage);
      // A later name in the list wins, even over an earlier one that extends it.
      if (!parent.equals(names.get(0)) && !parent.equals(Node.DEFAULTS)) {
        moveLast(parent, lineage);
      }
    }
    descendants.remove(name);
    lineage.add(name);
  }

  private static void moveLast(String name, Set<String> lineage) {
    lineage.remove(name);
    lineage.add(name);
  }

  private static List<String> names(Value parents) {
    if (parents.isSet() && parents.known().isEmpty()) {
      throw new MalformedTemplate(parents.line(), "cannot follow Extends: name the nodes outright");
    }
    return Arrays.stream(parents.text().replace("\"", "").split(",", -1))
        .map(name -> Section.fold(name.strip()))
        .filter(name -> !name.isEmpty())
        .toList();
  }

  private List<Section> sections(String name) {
    return sectionsByName.getOrDefault(name, List.of());
  }
}
