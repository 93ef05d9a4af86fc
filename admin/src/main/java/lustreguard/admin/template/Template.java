package lustreguard.admin.template;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import lustreguard.text.Text;

/**
 * A template file whose sections fit together.
 *
 * @param text the file's bytes, as {@link Source} has them
 * @param clusters those that can be started, so not the abstract ones
 */
record Template(String text, List<Section> sections, List<Cluster> clusters) {
  static Template parse(String text) {
    List<Section> sections = Parser.parse(text);
    sections.forEach(Template::checkPlace);
    Map<String, Section> declared =
        byName(sections.stream().filter(section -> section.is("cluster")).toList());
    if (declared.isEmpty()) {
      throw new MalformedTemplate(
          1, text.isBlank() ? "the file is empty" : "no [cluster name] section in the file");
    }

    Map<String, Section> shared = new HashMap<>();
    Map<Section, Map<String, Section>> local = new HashMap<>();
    for (Section section : sections) {
      if (section.is("parameter")) {
        Section root = section.root();
        (root.is("cluster") ? local.computeIfAbsent(root, unused -> new HashMap<>()) : shared)
            .put(Section.fold(section.name()), section);
      }
    }

    List<Cluster> clusters = new ArrayList<>();
    for (Section section : declared.values()) {
      List<Section> layers = withParents(section, declared);
      Map<String, Section> own = new HashMap<>();
      layers.forEach(layer -> own.putAll(local.getOrDefault(layer, Map.of())));
      Parameters parameters = new Parameters(own, shared);
      if (!parameters.resolve(section.attribute("Abstract")).alwaysTrue()) {
        clusters.add(new Cluster(section, Inheritance.nodes(layers, parameters), parameters));
      }
    }
    if (clusters.stream().allMatch(cluster -> cluster.realNodes().isEmpty())) {
      throw new MalformedTemplate(
          declared.values().iterator().next().line(),
          "no cluster has a node or a node array that can start; is the file cut short?");
    }
    return new Template(text, sections, List.copyOf(clusters));
  }

  /** Those of every cluster that become VMs. */
  List<Node> realNodes() {
    return clusters.stream().flatMap(cluster -> cluster.realNodes().stream()).toList();
  }

  /** A stray bracket or letter would otherwise hide a node or a spec without a word. */
  private static void checkPlace(Section section) {
    int rank = section.header().rank();
    boolean inCluster = section.root().is("cluster");
    if (section.is("cluster") && rank != 1) {
      throw misplaced(section, "takes one pair of brackets");
    }
    if (section.header().type().startsWith("node") && !section.isNode() && !section.is("noderef")) {
      throw misplaced(section, "is of no known type; did you mean node or nodearray?");
    }
    if (section.isNode() && (rank != 2 || !inCluster)) {
      throw misplaced(section, "takes two pairs of brackets, and belongs under a [cluster]");
    }
    if ((section.isNode() || section.is("cluster")) && section.name().isEmpty()) {
      throw misplaced(section, "needs a name");
    }
    if ((section.is("cluster-init") || (section.is("configuration") && (inCluster || rank == 1)))
        && section.parent().filter(Section::isNode).isEmpty()) {
      throw misplaced(
          section, "takes three pairs of brackets, and belongs under a [[node]] or [[nodearray]]");
    }
  }

  private static MalformedTemplate misplaced(Section section, String rule) {
    return new MalformedTemplate(section.line(), Text.shorten(section.toString(), 80) + " " + rule);
  }

  /** Indexes by folded name, in order, and refuses a name that is used twice. */
  static Map<String, Section> byName(List<Section> sections) {
    Map<String, Section> named = new LinkedHashMap<>();
    for (Section section : sections) {
      Section earlier = named.putIfAbsent(Section.fold(section.name()), section);
      if (earlier != null) {
        throw misplaced(section, "repeats the name on line " + earlier.line());
      }
    }
    return named;
  }

  /** The cluster after those that it inherits from through ParentName. */
  private static List<Section> withParents(Section cluster, Map<String, Section> declared) {
    List<Section> layers = new ArrayList<>(List.of(cluster));
    while (true) {
      Optional<Attribute> entry = layers.get(0).attribute("ParentName");
      if (entry.isEmpty()) {
        return layers;
      }
      Section parent = declared.get(Section.fold(Value.unquote(entry.get().value())));
      if (parent == null) {
        throw new MalformedTemplate(entry.get().line(), "ParentName is no cluster in this file");
      }
      if (layers.contains(parent) || layers.size() > Inheritance.MAX_DEPTH) {
        throw new MalformedTemplate(entry.get().line(), "ParentName " + Inheritance.ENDLESS);
      }
      layers.add(0, parent);
    }
  }
}
