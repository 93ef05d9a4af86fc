package lustreguard.admin.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import okhttp3.HttpUrl;

/**
 * The part of Resource Manager that {@link FakeArm} offers. The compute operations are those of
 * Azure/azure-rest-api-specs at 071b096, in specification/compute/resource-manager/
 * Microsoft.Compute/Compute/Compute/: VirtualMachine.tsp and VirtualMachineScaleSetVM.tsp. The
 * properties are those of the 2025-04-01 models, from which the SDK's classes are generated.
 */
final class ArmSpecification {
  private static final String SUBSCRIPTION = "/subscriptions/[^/]+";
  private static final String GROUP = SUBSCRIPTION + "/resourceGroups/[^/]+";
  private static final String EITHER = SUBSCRIPTION + "(/resourceGroups/[^/]+)?";
  private static final String COMPUTE = "/providers/Microsoft.Compute";
  private static final String VM = GROUP + COMPUTE + "/virtualMachines/[^/]+";
  private static final String INSTANCES =
      GROUP + COMPUTE + "/virtualMachineScaleSets/[^/]+/virtualMachines";
  private static final String VERSION = "2025-04-01";

  /** A null parameter stands for none beyond api-version and the server's own $skiptoken. */
  record Operation(String line, String version, String parameter) {
    Optional<String> objection(HttpUrl url) {
      if (!version.equals(url.queryParameter("api-version"))) {
        return Optional.of("InvalidApiVersionParameter");
      }
      return url.queryParameterNames().stream()
          .filter(
              name ->
                  !Set.of("api-version", "$skiptoken").contains(name) && !name.equals(parameter))
          .findAny()
          .map(name -> "InvalidParameter");
    }
  }

  private static final List<Operation> OPERATIONS =
      List.of(
          new Operation(
              "GET " + EITHER + COMPUTE + "/(virtualMachines|virtualMachineScaleSets)",
              VERSION,
              null),
          new Operation("GET " + INSTANCES, VERSION, null),
          new Operation("GET (%s|%s/[^/]+)".formatted(VM, INSTANCES), VERSION, null),
          new Operation("DELETE (%s|%s/[^/]+)".formatted(VM, INSTANCES), VERSION, "forceDeletion"),
          new Operation(
              "POST (%s|%s/[^/]+)/simulateEviction".formatted(VM, INSTANCES), VERSION, null),
          new Operation(
              "GET " + SUBSCRIPTION + COMPUTE + "/locations/[^/]+/operations/[^/]+", VERSION, null),
          new Operation(
              "GET " + EITHER + "/providers/Microsoft.StorageCache/amlFilesystems",
              "2024-03-01",
              null));

  private ArmSpecification() {}

  static Optional<Operation> operation(String line) {
    return OPERATIONS.stream().filter(operation -> line.matches("(?i)" + operation.line)).findAny();
  }

  /**
   * A uniform set's instance has only latestModelApplied to tell of the model, and any other VM has
   * only settings of its own. Neither has the other's.
   */
  static void checkShape(JsonNode resource) {
    String id = resource.path("id").asText();
    assertThat(resource.hasNonNull("location")).as(id + " is a tracked resource").isTrue();
    Iterable<String> properties = resource.path("properties")::fieldNames;
    if (id.matches(INSTANCES + "/[^/]+")) {
      assertThat(properties)
          .as(id)
          .doesNotContain("scheduledEventsProfile", "priority", "virtualMachineScaleSet");
    } else if (id.matches(VM)) {
      assertThat(properties)
          .as(id)
          .doesNotContain("latestModelApplied", "virtualMachineProfile", "scaleInPolicy");
    }
  }

  /** What a role must allow for a call: the provider, the path's types, and the verb's action. */
  static String action(FakeArm.Call call) {
    List<String> path = call.url().pathSegments();
    List<String> tail = path.subList(path.lastIndexOf("providers") + 1, path.size());
    StringBuilder action = new StringBuilder(tail.get(0));
    for (int type = 1; type < tail.size(); type += 2) {
      action.append('/').append(tail.get(type));
    }
    return action
        + switch (call.method()) {
          case "GET" -> "/read";
          case "DELETE" -> "/delete";
          case "POST" -> "/action";
          default -> "/write";
        };
  }
}
