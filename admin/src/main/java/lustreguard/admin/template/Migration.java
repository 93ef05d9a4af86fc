package lustreguard.admin.template;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import lustreguard.amlfs.AmlfsKeys;

/** Takes out what cyclecloud-amlfs put in a template. Its keys and its form carry on in use. */
final class Migration {
  private Migration() {}

  /** A node that cannot have our spec keeps the old one, which is what mounts Lustre there. */
  static void dropOldSpec(Template template, Edits edits) {
    if (isStillNeeded(template)) {
      SpecMove.withdraw(template, edits, Spec::isPredecessor, new Reach(template)::serves);
      return;
    }
    for (Spec spec : oldSpecs(template)) {
      edits.remove(spec.section());
      edits.explain("removed " + spec.section());
    }
  }

  private static boolean isStillNeeded(Template template) {
    Reach reach = new Reach(template);
    return template.realNodes().stream()
        .anyMatch(
            node -> !reach.serves(node) && node.specs().stream().anyMatch(Spec::isPredecessor));
  }

  static void dropOldDefaults(Template template, Edits edits) {
    boolean migrating = !oldSpecs(template).isEmpty() && !isStillNeeded(template);
    for (Cluster cluster : template.clusters()) {
      clear(cluster, FormField.ADDRESS, AmlfsKeys.PLACEHOLDER_ADDRESS::equals, edits);
      if (migrating) {
        clear(cluster, FormField.CLIENT_VERSION, FormField.STALE_CLIENT.asMatchPredicate(), edits);
      }
      for (Node node : cluster.nodes()) {
        Attribute address = node.configuration().get(FormField.ADDRESS.key());
        if (address != null) {
          Value value = cluster.parameters().resolve(address);
          if (value.is(AmlfsKeys.PLACEHOLDER_ADDRESS) && !value.fromForm()) {
            edits.replaceValue(address, "$" + FormField.ADDRESS.parameter());
            edits.explain("amlfs.mgs_ip: takes the form's address in place of the placeholder");
          }
        }
      }
    }
  }

  /** Empty now has a meaning, so the field stops being required too. */
  private static void clear(Cluster cluster, FormField field, Predicate<String> old, Edits edits) {
    Optional<Section> parameter = cluster.parameters().find(field.parameter());
    Optional<String> preset =
        parameter.flatMap(
            found -> cluster.parameters().resolve(found.attribute("DefaultValue")).known());
    if (parameter.isPresent() && preset.filter(old).isPresent()) {
      parameter.get().attributes("DefaultValue").forEach(edits::remove);
      parameter.get().attributes("Required").forEach(edits::remove);
      edits.explain(parameter.get(), "removed the old default, " + preset.get());
    }
  }

  private static List<Spec> oldSpecs(Template template) {
    return SpecPatch.everySpec(template).filter(Spec::isPredecessor).toList();
  }
}
