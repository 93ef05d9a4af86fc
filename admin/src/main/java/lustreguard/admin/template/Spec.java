package lustreguard.admin.template;

import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/**
 * One cluster-init spec of a node, in the short form or the long.
 *
 * @param layers the sections of one name, each overriding those before it
 * @param position among the node's specs, from 0
 */
record Spec(List<Section> layers, int position, Parameters parameters) {
  static final String PROJECT = "lustre-guard";
  static final String PREDECESSOR = "cyclecloud-amlfs";

  /** The source locker that stands for Microsoft's built-in projects. */
  static final String BUILT_IN = "cyclecloud";

  private static final int FIRST_IMPLIED_ORDER = 1000;

  /** The parts of {@code [locker/]project:spec[:version]}; a lone word is the spec. */
  record Name(String locker, String project, String spec, String version) {
    static Name parse(String header) {
      int slash = header.indexOf('/');
      String locker = header.substring(0, Math.max(0, slash)).strip();
      String[] parts = header.substring(slash + 1).split(":", 3);
      return parts.length == 1
          ? new Name(locker, "", parts[0].strip(), "")
          : new Name(
              locker, parts[0].strip(), parts[1].strip(), parts.length > 2 ? parts[2].strip() : "");
    }

    @Override
    public String toString() {
      return (locker.isEmpty() ? "" : locker + "/")
          + (project.isEmpty() ? spec : project + ":" + spec)
          + (version.isEmpty() ? "" : ":" + version);
    }
  }

  Section section() {
    return layers.get(layers.size() - 1);
  }

  /** The node or node array under which the last section is written. */
  Section node() {
    return section().parent().orElseThrow();
  }

  /** The spec as it stands after each of its sections. */
  List<Spec> stages() {
    return IntStream.rangeClosed(1, layers.size())
        .mapToObj(count -> new Spec(layers.subList(0, count), position, parameters))
        .toList();
  }

  Name name() {
    return Name.parse(section().name());
  }

  Value value(String key) {
    return parameters.resolve(Section.last(layers, key));
  }

  boolean isOurs() {
    Value spec = part("Spec", name().spec());
    return isOfOurProject() && (spec.is("default") || !spec.isSet());
  }

  Value project() {
    return part("Project", name().project());
  }

  boolean isOfOurProject() {
    return project().is(PROJECT);
  }

  boolean isPredecessor() {
    return project().is(PREDECESSOR);
  }

  boolean claimsToBeBuiltIn() {
    return part("SourceLocker", name().locker()).is(BUILT_IN);
  }

  Value version() {
    return part("Version", name().version());
  }

  /** Empty when only CycleCloud can tell. */
  OptionalLong order() {
    Value order = value("Order");
    return order.isSet() ? order.integer() : OptionalLong.of(FIRST_IMPLIED_ORDER + (long) position);
  }

  private Value part(String key, String inHeader) {
    return Section.last(layers, key)
        .map(parameters::resolve)
        .orElseGet(() -> parameters.resolve(inHeader, section().line()));
  }
}
