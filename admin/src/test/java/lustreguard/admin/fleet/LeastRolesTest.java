package lustreguard.admin.fleet;

import static lustreguard.admin.fleet.Resources.arrayTags;
import static lustreguard.admin.fleet.Resources.flexibleSet;
import static lustreguard.admin.fleet.Resources.member;
import static lustreguard.admin.fleet.Resources.notified;
import static lustreguard.admin.fleet.Resources.spot;
import static lustreguard.admin.fleet.Resources.uniformSet;
import static lustreguard.admin.fleet.Resources.vm;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import lustreguard.admin.fleet.Operator.Result;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The manual's table of roles has each action that a command uses, and no other. */
final class LeastRolesTest extends FleetFixture {
  @BeforeEach
  void addNodesOfEveryKind() {
    Map<String, String> tags = arrayTags("prod", "hpc");
    arm.add(notified(uniformSet("hpc", tags)), 1);
    arm.add(spot(uniformSet("htc", tags)), 1);
    ObjectNode set = flexibleSet("flex", tags);
    arm.add(
        set,
        notified(member(set, "a", tags)),
        spot(member(set, "b", tags)),
        spot(vm("lone", tags)));
  }

  @ParameterizedTest
  @CsvSource({
    "audit,             Audit,         any",
    "drill htc_0 --yes, Spot drill,    uniform set",
    "drill b --yes,     Spot drill,    flexible set",
    "drill lone --yes,  Spot drill,    single VM",
    "drill hpc_0 --yes, Regular drill, uniform set",
    "drill a --yes,     Regular drill, flexible set"
  })
  void aCommandUsesExactlyTheActionsOfItsColumn(String command, String column, String kind)
      throws IOException {
    assertThat(actionsOf(command)).hasSameElementsAs(documented(column, kind));
  }

  @Test
  void readerCoversTheAuditAndADryRun() {
    assertThat(actionsOf("audit")).allMatch(action -> action.endsWith("/read"));
    assertThat(actionsOf("drill hpc_0 --dry-run")).allMatch(action -> action.endsWith("/read"));
  }

  private List<String> actionsOf(String command) {
    Result result = operator.run(command.split(" ", -1));
    assertThat(result.status()).as(result.err()).isZero();
    return arm.calls(".*").stream().map(ArmSpecification::action).distinct().toList();
  }

  private static List<String> documented(String column, String kind) throws IOException {
    List<List<String>> table =
        Files.readAllLines(Path.of("../docs/reference/fleet.md")).stream()
            .filter(line -> line.startsWith("| Action |") || line.startsWith("| `Microsoft."))
            .map(line -> List.of(line.split(" *\\| *", -1)))
            .toList();
    int cell = table.get(0).indexOf(column);
    return table.stream()
        .filter(row -> row.get(cell).equals("yes") || row.get(cell).contains(kind))
        .map(row -> row.get(1).split("`", -1)[1])
        .toList();
  }
}
