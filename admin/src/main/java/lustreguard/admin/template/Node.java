package lustreguard.admin.template;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * A node or node array with all that it inherits.
 *
 * @param own the sections that bear its name
 * @param layers every section that contributes, each overriding those before it
 */
record Node(List<Section> own, List<Section> layers, Parameters parameters) {
  static final String DEFAULTS = "defaults";

  /** The section whose entries override all others. */
  Section section() {
    return own.get(own.size() - 1);
  }

  boolean isArray() {
    return section().is("nodearray");
  }

  boolean isAbstract() {
    return section().name().equalsIgnoreCase(DEFAULTS)
        || parameters.resolve(Section.last(own, "Abstract")).alwaysTrue();
  }

  Value value(String key) {
    return parameters.resolve(Section.last(layers, key));
  }

  /** The configuration by full, folded key, however the sections split the keys up. */
  Map<String, Attribute> configuration() {
    Map<String, Attribute> merged = new LinkedHashMap<>();
    layers.forEach(layer -> forEachKey(layer, merged::put));
    return merged;
  }

  /** Each entry of one section's configuration, with its full, folded key. */
  static void forEachKey(Section layer, BiConsumer<String, Attribute> action) {
    for (Section block : layer.children("configuration")) {
      String prefix = block.name().isEmpty() ? "" : block.name() + ".";
      block.attributes().forEach(entry -> action.accept(Section.fold(prefix + entry.key()), entry));
    }
  }

  Value configured(String key) {
    return parameters.resolve(Optional.ofNullable(configuration().get(key)));
  }

  /** Whether the spec installs a Lustre client here, or may once the form is filled in. */
  boolean mayNeedClient() {
    return configuration().keySet().stream()
        .filter(key -> key.matches("amlfs\\.(([^.]+\\.)?mgs[-_]ip|install[-_]client)"))
        .map(this::configured)
        .anyMatch(value -> value.fromForm() || (value.isSet() && !value.is("false")));
  }

  boolean maybeSpot() {
    Value spot = value("Interruptible");
    return spot.fromForm() || (spot.isSet() && !spot.is("false"));
  }

  boolean hasOurSpec() {
    return specs().stream().anyMatch(Spec::isOurs);
  }

  /** The specs in template order. A section that repeats a name amends the inherited spec. */
  List<Spec> specs() {
    Map<String, List<Section>> byName = new LinkedHashMap<>();
    for (Section layer : layers) {
      for (Section spec : layer.children("cluster-init")) {
        byName.computeIfAbsent(Section.fold(spec.name()), unused -> new ArrayList<>()).add(spec);
      }
    }
    List<Spec> specs = new ArrayList<>();
    byName.values().forEach(sections -> specs.add(new Spec(sections, specs.size(), parameters)));
    return specs;
  }
}
