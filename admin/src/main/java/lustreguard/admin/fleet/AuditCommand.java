package lustreguard.admin.fleet;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import lustreguard.admin.JsonOutput;
import lustreguard.admin.fleet.arm.Connection;
import lustreguard.admin.fleet.arm.Listings;
import lustreguard.admin.fleet.audit.Audit;
import lustreguard.admin.fleet.audit.AuditJson;
import lustreguard.admin.fleet.audit.AuditText;
import lustreguard.admin.fleet.inventory.Survey;
import lustreguard.text.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "audit",
    mixinStandardHelpOptions = true,
    sortOptions = false,
    description = {
      "Show which of CycleCloud's nodes Azure will warn before it removes them, and list the"
          + " Managed Lustre file systems.",
      "Changes nothing. Exits 1 on a gap, or if a part could not be read."
    })
final class AuditCommand implements Callable<Integer> {
  @Spec CommandSpec spec = CommandSpec.create();
  @Mixin FleetOptions options = new FleetOptions();

  private final Surroundings surroundings;

  AuditCommand(Surroundings surroundings) {
    this.surroundings = surroundings;
  }

  @Override
  public Integer call() throws JsonProcessingException {
    PrintWriter out = spec.commandLine().getOut();
    PrintWriter err = spec.commandLine().getErr();
    Audit audit;
    try (ProgressLine progress = new ProgressLine(err, surroundings.terminal());
        Connection connection = options.connect(surroundings, progress);
        Survey survey = new Survey(new Listings(connection), progress)) {
      audit = Audit.of(survey, connection.target().scope(), options.cluster);
    }
    if (options.json) {
      JsonOutput.print(AuditJson.of(audit), out);
    } else {
      AuditText.print(audit, out);
    }
    audit.problems().forEach(problem -> err.println("lustre-guard-admin: " + Text.escape(problem)));
    return audit.passed() ? 0 : 1;
  }
}
