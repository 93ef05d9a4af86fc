package lustreguard.admin.template;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Gives a cluster the {@code [[node defaults]]} and the keys that its nodes lack. */
final class DefaultsPatch {
  private static final String GROUP = "amlfs";

  private DefaultsPatch() {}

  static void addNode(Template template, Edits edits) {
    Reach reach = new Reach(template);
    for (Cluster cluster : template.clusters()) {
      List<Node> nodes = reach.served(cluster);
      if (cluster.ownDefaults().isEmpty()
          && (!nodes.stream().allMatch(Node::hasOurSpec) || !missingKeys(nodes).isEmpty())) {
        Span before = cluster.section().lastOwnLine();
        String indent = Edits.INDENT;
        for (Section child : cluster.section().children()) {
          if (child.isNode()) {
            indent = edits.indentOf(child.header().span());
            break;
          }
          before = child.lastLine();
        }
        edits.insertAfter(before, Edits.paragraph(indent, List.of("[[node defaults]]")));
        edits.explain(cluster.section(), "added [[node defaults]]");
      }
    }
  }

  static void addKeys(Template template, Edits edits) {
    Reach reach = new Reach(template);
    for (Cluster cluster : template.clusters()) {
      List<Node> nodes = reach.served(cluster);
      List<FormField> missing = missingKeys(nodes);
      if (!missing.isEmpty()) {
        cluster.ownDefaults().ifPresent(defaults -> addKeys(defaults, missing, edits));
      }
    }
  }

  private static void addKeys(Section defaults, List<FormField> fields, Edits edits) {
    // What CycleCloud makes of two sections of one name is unknown, so join one that is there.
    Optional<Section> group = configuration(defaults, GROUP);
    Optional<Section> block = group.or(() -> configuration(defaults, ""));
    int implied = group.isPresent() ? GROUP.length() + 1 : 0;
    Stream<String> entries =
        fields.stream().map(field -> field.key().substring(implied) + " = $" + field.parameter());
    if (block.isPresent()) {
      entries.forEach(entry -> edits.append(block.get(), entry));
    } else {
      edits.appendChild(
          defaults, Stream.concat(Stream.of("[[[configuration]]]"), entries).toList());
    }
    edits.explain(
        defaults, "added " + String.join(", ", fields.stream().map(FormField::key).toList()));
  }

  private static Optional<Section> configuration(Section node, String name) {
    return node.children("configuration").stream()
        .filter(block -> block.name().equalsIgnoreCase(name))
        .findFirst();
  }

  private static List<FormField> missingKeys(List<Node> nodes) {
    return Arrays.stream(FormField.values()).filter(field -> isMissing(field, nodes)).toList();
  }

  /** The form's default would contradict a mount point that came in a pasted command. */
  private static boolean isMissing(FormField field, List<Node> nodes) {
    List<Node> lacking =
        nodes.stream().filter(node -> !node.configuration().containsKey(field.key())).toList();
    return !lacking.isEmpty()
        && (field != FormField.MOUNT_POINT
            || lacking.stream().noneMatch(MountCheck::namesMountPoint));
  }
}
