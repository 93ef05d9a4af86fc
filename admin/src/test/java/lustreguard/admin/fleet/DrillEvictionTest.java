package lustreguard.admin.fleet;

import static lustreguard.admin.fleet.Replies.forbidden;
import static lustreguard.admin.fleet.Replies.hangUp;
import static lustreguard.admin.fleet.Replies.json;
import static lustreguard.admin.fleet.Replies.operation;
import static lustreguard.admin.fleet.Replies.status;
import static lustreguard.admin.fleet.Replies.throttled;
import static lustreguard.admin.fleet.Resources.arrayTags;
import static lustreguard.admin.fleet.Resources.flexibleSet;
import static lustreguard.admin.fleet.Resources.member;
import static lustreguard.admin.fleet.Resources.notified;
import static lustreguard.admin.fleet.Resources.spot;
import static lustreguard.admin.fleet.Resources.uniformSet;
import static lustreguard.admin.fleet.Resources.vm;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import lustreguard.admin.fleet.FakeArm.Call;
import lustreguard.admin.fleet.Operator.Result;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The request that destroys the node, and following it to its end. */
final class DrillEvictionTest extends FleetFixture {
  private static final String OPERATION = "GET /operations/1";

  @BeforeEach
  void addNodesOfEveryKind() {
    Map<String, String> tags = arrayTags("prod", "hpc");
    arm.add(notified(uniformSet("hpc", tags)), 2);
    arm.add(spot(uniformSet("htc", tags)), 2);
    ObjectNode flexible = flexibleSet("flex", tags);
    arm.add(flexible, member(flexible, "flex_a", tags), spot(member(flexible, "flex_b", tags)));
    arm.add(spot(vm("lone", tags)));
  }

  @ParameterizedTest
  @CsvSource({
    "htc_1, POST, /virtualMachineScaleSets/htc/virtualMachines/1/simulateEviction",
    "flex_b, POST, /virtualMachines/flex_b/simulateEviction",
    "lone, POST, /virtualMachines/lone/simulateEviction",
    "hpc_1, DELETE, /virtualMachineScaleSets/hpc/virtualMachines/1",
    "flex_a, DELETE, /virtualMachines/flex_a"
  })
  void evictsSpotAndDeletesARegularInstance(String name, String method, String path) {
    operator.typed = " Y\r\n";
    Result result = operator.run("drill", name);
    assertThat(result.status()).as(result.err()).isZero();
    assertThat(arm.changes()).containsExactly(method + " " + Resources.COMPUTE + path);
    assertThat(arm.calls(FakeArm.CHANGE).get(0).url().queryParameter("forceDeletion"))
        .isEqualTo(method.equals("DELETE") ? "false" : null);
  }

  @Test
  void yesSkipsTheQuestionAndJsonHasStandardOutputToItself() {
    Result result = operator.run("drill", "htc_0", "--yes", "--json");
    assertThat(result.err()).contains("The drill destroys").doesNotContain("[y/N]");
    assertThat(result.json().path("action").asText()).isEqualTo("simulate-eviction");
    assertThat(result.json().path("stage").asText()).isEqualTo("finished");
    assertThat(result.status()).isZero();
  }

  @Test
  void followsAnAsyncOperationThroughThrottlingAndFaults() {
    accept("Azure-AsyncOperation");
    arm.first(
        OPERATION,
        operation("InProgress"),
        throttled("0"),
        status(503),
        operation("InProgress"),
        operation("Succeeded"));
    Result result = operator.run("drill", "hpc_0", "--yes");
    assertThat(result.out()).contains("hpc_0 is deleted.");
    assertThat(result.status()).isZero();
    assertThat(arm.calls(OPERATION))
        .hasSize(5)
        .allMatch(call -> call.authorization().endsWith(Operator.TOKEN));
  }

  @ParameterizedTest
  @ValueSource(strings = {"hpc_0", "htc_0"})
  void followsALocationAtThePaceOfRetryAfter(String name) {
    accept("Location");
    arm.first(OPERATION, status(202).setHeader("Retry-After", "1"), status(200));
    Result result = operator.run("drill", name, "--yes");
    assertThat(result.status()).as(result.err()).isZero();
    List<Call> polls = arm.calls(OPERATION);
    assertThat(polls).hasSize(2);
    assertThat(Duration.ofNanos(polls.get(1).nanos() - polls.get(0).nanos()))
        .isGreaterThanOrEqualTo(Duration.ofSeconds(1));
  }

  @ParameterizedTest
  @CsvSource({"Failed, Conflict: It is busy.", "Canceled, the operation was cancelled"})
  void saysWhyAnOperationEndedBadly(String end, String expected) {
    accept("Azure-AsyncOperation");
    arm.always(
        OPERATION,
        json(
            200,
            "{\"status\":\""
                + end
                + "\",\"error\":{\"code\":\"Conflict\",\"message\":\"It is busy.\"}}"));
    Result result = operator.run("drill", "hpc_0", "--yes");
    assertThat(result.complaint(1)).startsWith("Azure accepted the request").endsWith(expected);
    assertThat(result.out()).doesNotContain("is deleted");
  }

  @Test
  void saysThatTheDeleteWasAcceptedWhenItsStatusIsForbidden() {
    accept("Azure-AsyncOperation");
    arm.always(OPERATION, forbidden());
    assertThat(operator.run("drill", "hpc_0", "--yes").complaint(1))
        .contains("accepted", "Microsoft.Compute/locations/operations/read");
  }

  @Test
  void stopsWaitingAtTheTimeout() {
    accept("Azure-AsyncOperation");
    arm.always(OPERATION, operation("InProgress"));
    Result result = operator.run("drill", "hpc_0", "--yes", "--timeout", "0.3 s", "--json");
    assertThat(result.err()).contains("still running after 300 ms");
    assertThat(result.json().path("stage").asText()).isEqualTo("accepted");
    assertThat(result.status()).isEqualTo(1);
  }

  @Test
  void a202WithNothingToFollowIsNoSuccess() {
    arm.always(FakeArm.CHANGE, status(202));
    assertThat(operator.run("drill", "hpc_0", "--yes").complaint(1))
        .contains("does not report success");
  }

  @Test
  void sendsAThrottledEvictionAgain() {
    arm.first(FakeArm.CHANGE, throttled("0"));
    assertThat(operator.run("drill", "htc_0", "--yes").status()).isZero();
    assertThat(arm.changes()).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({"htc_0, 0", "hpc_0, 0", "htc_0, 500", "hpc_0, 503"})
  void neverRepeatsAnEvictionThatMayHaveHappened(String name, int code) {
    arm.first(FakeArm.CHANGE, code == 0 ? hangUp() : status(code).setHeader("Retry-After", "0"));
    Result result = operator.run("drill", name, "--yes", "--json");
    assertThat(arm.changes()).hasSize(1);
    assertThat(result.err()).contains("Azure may have acted on it");
    assertThat(result.json().path("stage").asText()).isEqualTo("sent");
    assertThat(result.status()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({
    "htc_0, virtualMachineScaleSets/virtualMachines/simulateEviction/action",
    "hpc_0, virtualMachineScaleSets/virtualMachines/delete",
    "flex_b, virtualMachines/simulateEviction/action",
    "flex_a, virtualMachines/delete"
  })
  void namesThePermissionThatTheEvictionTakes(String name, String permission) {
    arm.always(FakeArm.CHANGE, forbidden());
    assertThat(operator.run("drill", name, "--yes").complaint(1))
        .endsWith("it takes a role with Microsoft.Compute/" + permission);
  }

  private void accept(String header) {
    arm.always(FakeArm.CHANGE, status(202).setHeader(header, arm.url() + "/operations/1"));
  }
}
