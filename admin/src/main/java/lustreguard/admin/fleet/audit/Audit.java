package lustreguard.admin.fleet.audit;

import static java.lang.String.CASE_INSENSITIVE_ORDER;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import lustreguard.admin.fleet.inventory.CycleTags;
import lustreguard.admin.fleet.inventory.LustreFileSystem;
import lustreguard.admin.fleet.inventory.NodeGroup;
import lustreguard.admin.fleet.inventory.Survey;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;

/** The result of an audit. */
public final class Audit {
  private static final Comparator<Finding> ORDER =
      comparing((Finding row) -> row.tags().cluster(), CASE_INSENSITIVE_ORDER)
          .thenComparing(
              row -> requireNonNullElse(row.tags().nodeArray(), ""), CASE_INSENSITIVE_ORDER)
          .thenComparing(row -> row.group().id(), CASE_INSENSITIVE_ORDER);

  final String scope;
  final List<Finding> findings;
  final Optional<List<LustreFileSystem>> fileSystems;
  private final List<String> problems;

  private Audit(
      String scope,
      List<Finding> findings,
      Optional<List<LustreFileSystem>> fileSystems,
      List<String> problems) {
    this.scope = scope;
    this.findings = List.copyOf(findings);
    this.fileSystems = fileSystems;
    this.problems = List.copyOf(problems);
  }

  public static Audit of(Survey survey, String scope, @Nullable String cluster) {
    List<Finding> findings = new ArrayList<>();
    Set<String> clusters = new TreeSet<>(CASE_INSENSITIVE_ORDER);
    for (NodeGroup group :
        survey.nodeGroups(set -> set.tags() != null && set.tags().isIn(cluster))) {
      CycleTags tags = group.tags();
      if (tags != null) {
        clusters.add(tags.cluster());
        if (tags.isIn(cluster)) {
          findings.add(new Finding(group, tags, Verdict.of(group)));
        }
      }
    }
    findings.sort(ORDER);
    Optional<List<LustreFileSystem>> fileSystems = survey.lustreFileSystems();
    List<String> problems = new ArrayList<>(survey.problems());
    // A misspelt name must not pass for a cluster without gaps.
    if (cluster != null && findings.isEmpty()) {
      problems.add(
          "found no cluster %s in %s%s"
              .formatted(
                  Text.quote(cluster),
                  scope,
                  Text.nearest(cluster, clusters)
                      .map(name -> "; the nearest is " + Text.quote(name))
                      .orElse("")));
    } else if (findings.isEmpty() && problems.isEmpty()) {
      problems.add(
          "found none of CycleCloud's nodes in " + scope + ", so none is known to be protected");
    }
    return new Audit(scope, findings, fileSystems, problems);
  }

  /** What kept the audit from being whole, a line each. */
  public List<String> problems() {
    return problems;
  }

  public boolean passed() {
    return isComplete() && gaps() == 0;
  }

  boolean isComplete() {
    return problems.isEmpty()
        && findings.stream().noneMatch(row -> row.verdicts().contains(Verdict.UNREPORTED));
  }

  long gaps() {
    return findings.stream().filter(row -> row.verdict().level == Verdict.Level.GAP).count();
  }
}
