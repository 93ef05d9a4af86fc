package lustreguard.admin.template;

import static java.util.stream.Collectors.toSet;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Gives every node that can run it the project's spec: one version of it, and after all other
 * specs.
 */
final class SpecPatch {
  /** Above the 10000 at which add-ons sit, since some of them overwrite jetpack's hooks. */
  static final long ORDER = 20_000;

  private final String version;

  SpecPatch(String version) {
    this.version = version;
  }

  /** Each cluster-init section that a node uses, with what it inherits; some more than once. */
  static Stream<Spec> everySpec(Template template) {
    return template.clusters().stream()
        .flatMap(cluster -> cluster.nodes().stream())
        .flatMap(node -> node.specs().stream())
        .flatMap(spec -> spec.stages().stream());
  }

  static void withdrawFromUnsupported(Template template, Edits edits) {
    SpecMove.withdraw(template, edits, Spec::isOurs, Reach::isBarred);
  }

  /** Keeps the newest of a node's own copies, which an upgrade would give one and the same name. */
  static void dropRepeats(Template template, Edits edits) {
    Map<Section, Spec> kept = new HashMap<>();
    for (Spec spec : ours(template)) {
      kept.merge(
          spec.node(),
          spec,
          (first, next) ->
              Versions.isNewer(next.version().text(), first.version().text()) ? next : first);
    }
    for (Spec spec : ours(template)) {
      if (!spec.section().equals(kept.getOrDefault(spec.node(), spec).section())) {
        edits.remove(spec.section());
        edits.explain(spec.node(), "removed the extra " + spec.section());
      }
    }
  }

  void upgrade(Template template, Edits edits) {
    String wanted = newestVersion(template);
    for (Spec spec : ours(template)) {
      Section section = spec.section();
      // The bytes, since the header is written back.
      Spec.Name name =
          Spec.Name.parse(Value.unquote(section.header().nameSpan().of(template.text())));
      boolean outdated = !spec.version().is(wanted);
      boolean versionIsEntry =
          name.project().isEmpty() || Section.last(spec.layers(), "Version").isPresent();
      Spec.Name renamed =
          new Spec.Name(
              name.locker().equalsIgnoreCase(Spec.BUILT_IN) ? "" : name.locker(),
              name.project(),
              name.spec(),
              outdated && !versionIsEntry ? wanted : name.version());
      if (!renamed.equals(name)) {
        edits.replace(section.header().nameSpan(), renamed.toString());
        edits.explain(section, "is now " + Source.decode(renamed.toString()));
      }
      if (outdated && versionIsEntry) {
        edits.set(section, "Version", wanted);
        edits.explain(section, "set Version = " + wanted);
      }
      if (spec.parameters().resolve(section.attribute("SourceLocker")).is(Spec.BUILT_IN)) {
        section.attributes("SourceLocker").forEach(edits::remove);
        edits.explain(section, "removed SourceLocker, as the project is not a built-in one");
      }
    }
  }

  void add(Template template, Edits edits) {
    String header =
        "[[[cluster-init " + Spec.PROJECT + ":default:" + newestVersion(template) + "]]]";
    List<String> lines = List.of(header, "Order = " + lastOrder(template));
    Reach reach = new Reach(template);
    for (Cluster cluster : template.clusters()) {
      List<Node> lacking =
          reach.served(cluster).stream().filter(node -> !node.hasOurSpec()).toList();
      Optional<Section> defaults = cluster.ownDefaults().filter(reach::allows);
      Set<Section> targets =
          lacking.stream().map(node -> defaults.orElse(node.section())).collect(toSet());
      for (Node node : lacking) {
        Section target = node.layers().stream().filter(targets::contains).findFirst().orElseThrow();
        if (!hasOurSpec(target, cluster)) {
          edits.appendChild(target, lines);
          edits.explain(target, "added " + header);
        }
      }
    }
  }

  // A node can override the spec's Project. Another copy in the defaults would not cure that.
  private static boolean hasOurSpec(Section node, Cluster cluster) {
    return node.children("cluster-init").stream()
        .anyMatch(section -> new Spec(List.of(section), 0, cluster.parameters()).isOurs());
  }

  static void orderLast(Template template, Edits edits) {
    long order = lastOrder(template);
    for (Spec spec : ours(template)) {
      if (spec.order().orElse(0) < order) {
        edits.set(spec.section(), "Order", Long.toString(order));
        edits.explain(spec.section(), "set Order = " + order);
      }
    }
  }

  private static long lastOrder(Template template) {
    // A spec that overrides ours inherits its Order, and would push it up at every run.
    Set<Section> ours = ours(template).stream().map(Spec::section).collect(toSet());
    return everySpec(template)
        .filter(spec -> spec.layers().stream().noneMatch(ours::contains))
        .mapToLong(spec -> spec.order().orElse(0) + 1)
        .reduce(ORDER, Math::max);
  }

  /** An old copy of this command must not downgrade a cluster. */
  private String newestVersion(Template template) {
    return ours(template).stream()
        .flatMap(spec -> spec.version().known().stream())
        .reduce(version, (newest, next) -> Versions.isNewer(next, newest) ? next : newest);
  }

  private static List<Spec> ours(Template template) {
    return everySpec(template).filter(Spec::isOurs).toList();
  }
}
