package lustreguard.admin.fleet.audit;

import java.util.List;
import lustreguard.admin.fleet.inventory.LustreFileSystem;
import lustreguard.admin.fleet.inventory.NodeGroup;
import lustreguard.admin.fleet.inventory.Notification;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;

/** An audit for programs. What is unknown is null. */
public record AuditJson(
    boolean ok,
    long gaps,
    List<Group> groups,
    @Nullable List<LustreFileSystem> fileSystems,
    List<String> problems) {

  /** One row of the table. */
  public record Group(
      String cluster,
      @Nullable String nodeArray,
      String name,
      String resourceGroup,
      String id,
      String kind,
      @Nullable String priority,
      @Nullable Integer instances,
      @Nullable Boolean notification,
      @Nullable String timeout,
      @Nullable List<String> behind,
      String verdict,
      String reason,
      String advice,
      @Nullable Boolean forcedDeletion) {}

  public static AuditJson of(Audit audit) {
    return new AuditJson(
        audit.passed(),
        audit.gaps(),
        audit.findings.stream().map(AuditJson::of).toList(),
        audit.fileSystems.orElse(null),
        audit.problems());
  }

  private static Group of(Finding row) {
    NodeGroup group = row.group();
    Notification notification = row.notification();
    return new Group(
        row.tags().cluster(),
        row.tags().nodeArray(),
        group.name(),
        group.resourceGroup(),
        group.id(),
        Text.label(group.kind()),
        row.priority().orElse(null),
        group.complete() ? group.nodes().size() : null,
        notification.equals(Notification.UNKNOWN) ? null : notification.enabled(),
        notification.timeout(),
        row.behind().orElse(null),
        Text.label(row.verdict().level),
        Text.label(row.verdict()),
        row.verdict().advice,
        switch (group.deletion()) {
          case FORCED -> true;
          case ORDINARY -> false;
          case MAYBE_FORCED, UNKNOWN -> null;
        });
  }
}
