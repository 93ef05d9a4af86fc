package lustreguard.admin.fleet.drill;

import java.util.List;
import java.util.Map;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;

/** A drill for programs: the plan, how far it came, and the node's record as the node wrote it. */
public record DrillResult(
    String node,
    @Nullable String hostName,
    String cluster,
    @Nullable String nodeArray,
    String id,
    String action,
    List<String> warnings,
    String stage,
    @Nullable Map<String, Object> record) {

  public enum Stage {
    /** Nothing was changed. */
    PLANNED,
    /** The request was refused, or had no clear answer. */
    SENT,
    ACCEPTED,
    FINISHED
  }

  public static DrillResult of(Plan plan, Stage stage, @Nullable NodeRecord found) {
    return new DrillResult(
        plan.node().name(),
        plan.node().hostName(),
        plan.tags().cluster(),
        plan.tags().nodeArray(),
        plan.node().id(),
        plan.node().spot() ? "simulate-eviction" : "delete",
        plan.warnings(),
        Text.label(stage),
        found == null ? null : found.json());
  }
}
