package lustreguard.admin.fleet.audit;

import static java.util.stream.Collectors.joining;

import java.io.PrintWriter;
import java.util.List;
import lustreguard.admin.fleet.inventory.LustreFileSystem;
import lustreguard.admin.fleet.inventory.NodeGroup;
import lustreguard.text.Table;
import lustreguard.text.Text;

/** An audit for people: the table, each cure once, the file systems and a last line. */
public final class AuditText {
  private static final int NAMES_SHOWN = 10;
  private static final String WRAP_AT_94 = "(.{1,94})(?: |$)";

  private AuditText() {}

  public static void print(Audit audit, PrintWriter out) {
    if (audit.findings.isEmpty()) {
      out.println("No scale set or VM to show in " + audit.scope + ".");
      out.println("Azure leaves out, without a word, what your role may not read.");
    } else {
      printFindings(audit.findings, out);
      for (Verdict verdict : Verdict.values()) {
        printAdvice(verdict, audit.findings, out);
      }
    }
    out.println();
    audit.fileSystems.ifPresent(fileSystems -> printFileSystems(fileSystems, audit.scope, out));
    int nodes = audit.findings.stream().mapToInt(row -> row.group().nodes().size()).sum();
    out.println(
        Text.count(nodes, "node")
            + ", "
            + Text.count(audit.gaps(), "gap")
            + (audit.isComplete() ? "." : ". The audit is incomplete."));
  }

  private static void printFindings(List<Finding> findings, PrintWriter out) {
    Table table =
        new Table(
            "CLUSTER",
            "NODE ARRAY",
            "SCALE SET OR VM",
            "PRIORITY",
            "INSTANCES",
            "NOTIFICATION",
            "BEHIND",
            "VERDICT");
    for (Finding row : findings) {
      NodeGroup group = row.group();
      table.add(
          row.tags().cluster(),
          row.tags().nodeArray(),
          group.name(),
          row.priority().orElse("?"),
          group.complete() ? String.valueOf(group.nodes().size()) : "?",
          row.notification().describe(),
          group.model() == null
              ? null
              : row.behind().map(names -> String.valueOf(names.size())).orElse("?"),
          row.verdicts().stream().map(AuditText::title).collect(joining("; ")));
    }
    table.print(out);
  }

  private static void printAdvice(Verdict verdict, List<Finding> findings, PrintWriter out) {
    List<Finding> rows = findings.stream().filter(row -> row.verdicts().contains(verdict)).toList();
    if (rows.isEmpty() || verdict.advice.isEmpty()) {
      return;
    }
    out.println();
    out.println(title(verdict));
    out.print(verdict.advice.replaceAll(WRAP_AT_94, "  $1\n"));
    if (verdict == Verdict.BEHIND_MODEL) {
      for (Finding row : rows) {
        List<String> names = row.behind().orElse(List.of());
        int shown = Math.min(names.size(), NAMES_SHOWN);
        out.println(
            "    "
                + Text.escape(String.join(" ", names.subList(0, shown)))
                + (shown < names.size() ? " and " + (names.size() - shown) + " more" : ""));
      }
    }
  }

  private static String title(Verdict verdict) {
    return Text.label(verdict.level) + (verdict.summary.isEmpty() ? "" : ": " + verdict.summary);
  }

  private static void printFileSystems(
      List<LustreFileSystem> fileSystems, String scope, PrintWriter out) {
    if (fileSystems.isEmpty()) {
      out.println("No Managed Lustre file system in " + scope + ".");
    } else {
      Table table = new Table("MANAGED LUSTRE", "RESOURCE GROUP", "MGS ADDRESS (mgs_ip)", "HEALTH");
      for (LustreFileSystem system : fileSystems) {
        table.add(system.name(), system.resourceGroup(), system.mgsAddress(), health(system));
      }
      table.print(out);
    }
    out.println();
  }

  private static String health(LustreFileSystem system) {
    String state = system.health();
    if (state == null) {
      String provisioning = system.provisioningState();
      return "unknown" + (provisioning == null ? "" : " (" + provisioning + ")");
    }
    return state.equalsIgnoreCase("Available") || system.healthDetail() == null
        ? state
        : state + ": " + system.healthDetail();
  }
}
