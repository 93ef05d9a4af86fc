package lustreguard.admin.fleet.drill;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import lustreguard.admin.fleet.inventory.CycleTags;
import lustreguard.admin.fleet.inventory.Node;
import lustreguard.admin.fleet.inventory.NodeGroup;
import lustreguard.admin.fleet.inventory.NodeGroup.Kind;
import lustreguard.admin.fleet.inventory.Survey;
import lustreguard.text.Failure;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;

/** Finds the one node that a name means, or says why no drill may touch it. */
public final class Planner {
  /** What templates call the scheduler. Slurm's standby is a node array, scheduler-ha. */
  private static final Pattern SCHEDULER =
      Pattern.compile(
          "(?i)(?<![a-z])(sched(uler)?|server|q?master|head(node)?|controller)(?![a-z])");

  private static final int MATCHES_SHOWN = 5;

  private record Candidate(NodeGroup group, Node node) {}

  private final String name;
  private final @Nullable String cluster;

  public Planner(String name, @Nullable String cluster) {
    this.name = name;
    this.cluster = cluster;
  }

  public Plan plan(Survey survey, String scope) {
    List<Candidate> candidates =
        survey.nodeGroups(this::mayHoldTheNode).stream()
            .flatMap(group -> group.nodes().stream().map(node -> new Candidate(group, node)))
            .filter(candidate -> isInCluster(candidate.node().tags()))
            .toList();
    List<Candidate> matches =
        candidates.stream()
            .filter(candidate -> namesOf(candidate.node()).anyMatch(name::equalsIgnoreCase))
            .toList();
    if (matches.size() > 1) {
      throw ambiguous(matches);
    }
    List<String> unread = survey.problems();
    if (!unread.isEmpty() && (matches.isEmpty() || !isResourceId())) {
      throw Failure.of(
          "%s; so %s may mean a node that was not seen".formatted(unread.get(0), Text.quote(name)));
    }
    if (matches.isEmpty()) {
      throw unknown(candidates, scope);
    }
    return vet(matches.get(0));
  }

  /** A stranger's scale set is read only if it is named, so that the refusal can say why. */
  private boolean mayHoldTheNode(NodeGroup set) {
    if (isResourceId()) {
      return startsWith(set.id() + "/");
    }
    return isInCluster(set.tags()) && (set.tags() != null || startsWith(set.name() + "_"));
  }

  private boolean isResourceId() {
    return name.startsWith("/");
  }

  private boolean startsWith(String prefix) {
    return name.regionMatches(true, 0, prefix, 0, prefix.length());
  }

  private boolean isInCluster(@Nullable CycleTags tags) {
    return tags == null ? cluster == null : tags.isIn(cluster);
  }

  private static Stream<String> namesOf(Node node) {
    CycleTags tags = node.tags();
    return Stream.of(node.name(), node.hostName(), node.id(), tags == null ? null : tags.nodeName())
        .filter(Objects::nonNull);
  }

  private Failure ambiguous(List<Candidate> matches) {
    return Failure.of(
        "%s is ambiguous: it names %d nodes. Add --cluster or --resource-group, or give an ID: %s"
            .formatted(
                Text.quote(name),
                matches.size(),
                matches.stream()
                    .limit(MATCHES_SHOWN)
                    .map(match -> match.node().id())
                    .collect(joining(", "))));
  }

  private Failure unknown(List<Candidate> candidates, String scope) {
    List<String> known =
        candidates.stream()
            .map(Candidate::node)
            .filter(node -> node.tags() != null)
            .flatMap(node -> Stream.of(node.name(), node.hostName()))
            .filter(Objects::nonNull)
            .toList();
    return Failure.of(
        "found no node %s in %s%s%s"
            .formatted(
                Text.quote(name),
                cluster == null ? "" : "cluster " + Text.quote(cluster) + " of ",
                scope,
                Text.nearest(name, known)
                    .map(near -> "; the nearest is " + Text.quote(near))
                    .orElse("")));
  }

  private static Plan vet(Candidate candidate) {
    Node node = candidate.node();
    CycleTags tags = node.tags();
    boolean single = candidate.group().kind() == Kind.SINGLE_VM;
    if (tags == null) {
      throw refusal(node, "CycleCloud did not tag it");
    }
    if (isScheduler(tags, candidate.group())) {
      throw refusal(node, "it is a scheduler or another head node");
    }
    if (single && !node.spot()) {
      throw refusal(node, "it is neither Spot nor in a scale set, so no event would reach it");
    }
    if (node.deleting()) {
      throw refusal(node, "Azure is deleting it already");
    }
    return new Plan(node, tags);
  }

  private static boolean isScheduler(CycleTags tags, NodeGroup group) {
    if (tags.nodeArray() != null) {
      return SCHEDULER.matcher(tags.nodeArray()).find();
    }
    // Older CycleClouds do not tag the node array, but the scale set is named after it.
    return tags.isHeadNode()
        || group.kind() == Kind.SINGLE_VM
        || SCHEDULER.matcher(group.name()).find();
  }

  private static Failure refusal(Node node, String reason) {
    return Failure.of("refusing to drill " + Text.quote(node.name()) + ": " + reason);
  }
}
