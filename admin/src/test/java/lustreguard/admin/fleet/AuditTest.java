package lustreguard.admin.fleet;

import static lustreguard.admin.fleet.Resources.arrayTags;
import static lustreguard.admin.fleet.Resources.behind;
import static lustreguard.admin.fleet.Resources.deleting;
import static lustreguard.admin.fleet.Resources.flexibleSet;
import static lustreguard.admin.fleet.Resources.forced;
import static lustreguard.admin.fleet.Resources.headTags;
import static lustreguard.admin.fleet.Resources.instance;
import static lustreguard.admin.fleet.Resources.lustre;
import static lustreguard.admin.fleet.Resources.member;
import static lustreguard.admin.fleet.Resources.notification;
import static lustreguard.admin.fleet.Resources.notified;
import static lustreguard.admin.fleet.Resources.properties;
import static lustreguard.admin.fleet.Resources.spot;
import static lustreguard.admin.fleet.Resources.uniformSet;
import static lustreguard.admin.fleet.Resources.vm;
import static lustreguard.admin.fleet.Resources.withDisks;
import static lustreguard.admin.fleet.Resources.withoutModel;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import lustreguard.admin.fleet.Operator.Result;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the audit finds, and how it judges it. */
final class AuditTest extends FleetFixture {
  private static final Map<String, String> HPC = arrayTags("prod", "hpc");

  @Test
  void showsEveryKindOfGroupWithItsCure() throws IOException {
    addMixedFleet();
    Result result = operator.run("audit");
    assertThat(result.out())
        .isEqualTo(Files.readString(Path.of("src/test/resources/fleet/audit.txt")));
    assertThat(result.err()).isEmpty();
    assertThat(result.status()).isEqualTo(1);
    assertThat(arm.changes()).isEmpty();
  }

  @Test
  void saysTheSameInJson() {
    addMixedFleet();
    Result result = operator.run("audit", "--json");
    JsonNode audit = result.json();
    assertThat(result.status()).isEqualTo(1);
    assertThat(audit.path("ok").toString()).isEqualTo("false");
    assertThat(audit.path("gaps").asInt()).isEqualTo(2);
    assertThat(audit.path("groups").findValuesAsText("reason"))
        .containsExactly("single-vm", "notification-off", "behind-model", "spot", "notified");
    ObjectNode hpc = (ObjectNode) audit.at("/groups/2");
    assertThat(hpc.remove("advice").asText()).contains("Drain and terminate");
    assertThat(hpc.remove("id").asText()).endsWith("/virtualMachineScaleSets/hpc-k3x");
    assertThat(hpc.toString().replace('"', '\''))
        .isEqualTo(
            "{'cluster':'prod','nodeArray':'hpc','name':'hpc-k3x','resourceGroup':'rg',"
                + "'kind':'uniform','priority':'regular','instances':4,'notification':true,"
                + "'timeout':'PT10M','behind':['hpc-k3x_3'],'verdict':'gap','reason':'behind-model',"
                + "'forcedDeletion':false}");
    assertThat(audit.at("/fileSystems/0/mgsAddress").asText()).isEqualTo("10.0.2.4");
    assertThat(audit.at("/fileSystems/0/health").asText()).isEqualTo("Available");
  }

  private void addMixedFleet() {
    ObjectNode hpc = arm.add(notified(uniformSet("hpc-k3x", HPC)), 3);
    arm.add(behind(instance(hpc, 3)));
    arm.add(uniformSet("gpu-p7q", arrayTags("prod", "gpu")), 2);
    arm.add(spot(uniformSet("htc-a9d", arrayTags("prod", "htc"))), 12);
    ObjectNode login = notified(flexibleSet("login-w2e", arrayTags("prod", "login")));
    arm.add(login, notified(member(login, "login-w2e_1f0c", arrayTags("prod", "login"))));
    arm.add(vm("scheduler-m4t", headTags("prod", "scheduler")), vm("web", Map.of()));
    arm.add(lustre("storage", "scratch", "10.0.2.4", "Available"));
  }

  @Test
  void spotIsANoteEvenBehindTheModel() {
    ObjectNode set = spot(uniformSet("htc", HPC));
    arm.add(set, behind(instance(set, 0)));
    Result result = operator.run("audit");
    assertThat(result.rows()).contains("prod | hpc | htc | spot | 1 | off | 1 | note: Spot");
    assertThat(result.status()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"Low", "SpotPlus"})
  void everyPriorityThatCanBeEvictedIsSpot(String priority) {
    ObjectNode set = uniformSet("htc", HPC);
    properties(set).withObject("/virtualMachineProfile").put("priority", priority);
    arm.add(set, 1);
    assertThat(reasons()).containsExactly("spot");
  }

  @Test
  void aDisabledNotificationIsAGapEvenWithNoInstance() {
    ObjectNode set = notified(uniformSet("hpc", HPC));
    notification(set).put("enable", false);
    arm.add(set);
    assertThat(reasons()).containsExactly("notification-off");
  }

  @Test
  void anAbsentTimeoutIsAzuresDefault() {
    ObjectNode set = uniformSet("hpc", HPC);
    notification(set).put("enable", true);
    arm.add(set, 1);
    assertThat(operator.run("audit").rows())
        .contains("prod | hpc | hpc | regular | 1 | on, 5 min | 0 | ok");
  }

  @Test
  void anInstanceThatIsGoingAlreadyIsNoGap() {
    ObjectNode set = notified(uniformSet("hpc", HPC));
    arm.add(set, deleting(behind(instance(set, 0))));
    assertThat(reasons()).containsExactly("notified");
  }

  @Test
  void namesTenLaggardsAndCountsTheRest() {
    ObjectNode set = arm.add(notified(uniformSet("hpc", HPC)), 0);
    for (int number = 0; number < 13; number++) {
      arm.add(behind(instance(set, number)));
    }
    assertThat(operator.run("audit").out()).contains("hpc_8 hpc_9 and 3 more");
  }

  @Test
  void whatAUniformSetsReplyLeavesOutIsUnknown() {
    ObjectNode set = notified(uniformSet("a", HPC));
    ObjectNode silent = instance(set, 0);
    properties(silent).remove("latestModelApplied");
    arm.add(set, silent);
    arm.add(withoutModel(uniformSet("b", HPC)), 1);
    Result result = operator.run("audit");
    assertThat(result.rows())
        .contains(
            "prod | hpc | a | regular | 1 | on, 10 min | ? | unknown: not reported",
            "prod | hpc | b | ? | 1 | unknown | ? | unknown: not reported",
            "2 nodes, 0 gaps. The audit is incomplete.");
    assertThat(result.status()).isEqualTo(1);
  }

  @Test
  void forcedDeletionIsAGapBesideAnyOtherVerdict() {
    arm.add(forced(notified(uniformSet("a", HPC))), 1);
    arm.add(forced(spot(uniformSet("b", HPC))), 1);
    arm.add(forced(uniformSet("c", HPC)), 1);
    ObjectNode flexible = forced(flexibleSet("d", HPC));
    arm.add(flexible, notified(member(flexible, "d_1", HPC)));
    Result result = operator.run("audit");
    assertThat(result.rows())
        .contains(
            "prod | hpc | a | regular | 1 | on, 10 min | 0 | gap: forced deletion",
            "prod | hpc | b | spot | 1 | off | 0 | gap: forced deletion; note: Spot",
            "prod | hpc | c | regular | 1 | off | 0 | gap: notification off; gap: forced deletion",
            "prod | hpc | d | regular | 1 | on, 10 min | 0 | gap: forced deletion",
            "4 nodes, 4 gaps.");
    assertThat(result.out()).containsOnlyOnce("scaleInPolicy.forceDeletion=false");
    assertThat(operator.run("audit", "--json").json().findValuesAsText("forcedDeletion"))
        .containsExactly("true", "true", "true", "true");
  }

  @Test
  void aVmThatGoesWithAllItsDisksMayBeDeletedByForce() {
    arm.add(
        withDisks(spot(vm("a", HPC)), "Delete", "Delete"),
        withDisks(spot(vm("b", HPC)), "Delete", "Detach"));
    Result result = operator.run("audit");
    assertThat(result.rows())
        .contains(
            "prod | hpc | a | spot | 1 | off | - | note: Spot; note: deletion may be forced",
            "prod | hpc | b | spot | 1 | off | - | note: Spot");
    assertThat(result.status()).isZero();
    assertThat(operator.run("audit", "--json").json().findValuesAsText("forcedDeletion"))
        .containsExactly("null", "false");
  }

  @Test
  void findsTagsInAnyLetterCase() {
    arm.add(
        uniformSet("a", Map.of("cyclecloudnodearray", "/sites/s/clusters/x/nodearrays/hpc")), 1);
    arm.add(vm("b", Map.of("CLUSTERNAME", "X", "CYCLEOWNER", "me@site:s")));
    assertThat(reasons("--cluster", "X")).containsExactly("single-vm", "notification-off");
  }

  @Test
  void takesTheNodeArrayFromTheInstancesIfTheSetLacksIt() {
    ObjectNode set = uniformSet("set", Map.of("ClusterName", "prod", "CycleOwner", "me"));
    ObjectNode instance = instance(set, 0);
    HPC.forEach(instance.putObject("tags")::put);
    arm.add(set, instance);
    assertThat(operator.run("audit", "--json").json().at("/groups/0/nodeArray").asText())
        .isEqualTo("hpc");
  }

  @Test
  void readsNeitherStrangersNorOtherClusters() {
    arm.add(notified(uniformSet("mine", HPC)), 1);
    arm.add(uniformSet("other", arrayTags("test", "hpc")), 1);
    arm.add(uniformSet("aks", Map.of("ClusterName", "prod")), 1);
    assertThat(reasons("--cluster", "PROD")).containsExactly("notified");
    assertThat(arm.calls(".*/(other|aks)/virtualMachines")).isEmpty();
  }

  @Test
  void aMisspeltClusterDoesNotPass() {
    arm.add(notified(uniformSet("hpc", HPC)), 1);
    assertThat(operator.run("audit", "--cluster", "prdo").complaint(1))
        .startsWith("found no cluster \"prdo\"")
        .endsWith("the nearest is \"prod\"");
  }

  @Test
  void staysInsideTheResourceGroup() {
    arm.add(notified(uniformSet("mine", "hpc", HPC)), 1);
    arm.add(uniformSet("theirs", "gpu", HPC), 1);
    assertThat(reasons("--resource-group", "mine")).containsExactly("notified");
    assertThat(arm.calls(".*"))
        .hasSize(4)
        .allMatch(call -> call.line().contains("/resourceGroups/mine/"));
  }

  @Test
  void anEmptySubscriptionSaysSoAndDoesNotPass() {
    Result result = operator.run("audit");
    assertThat(result.out()).contains("No scale set or VM", "your role", "No Managed Lustre");
    assertThat(result.err()).contains("none is known to be protected");
    assertThat(result.status()).isEqualTo(1);
  }

  @Test
  void listsFileSystemsInEveryStateWithoutFailing() {
    ObjectNode unborn = lustre("rg", "new", "", "");
    properties(unborn).removeAll().put("provisioningState", "Creating");
    arm.add(lustre("rg", "sick", "10.0.0.5", "Degraded"), unborn);
    arm.add(vm("vm", Map.of("ClusterName", "prod", "CycleOwner", "me")));
    Result result = operator.run("audit");
    assertThat(result.rows())
        .containsSequence(
            "new | rg | - | unknown (Creating)", "sick | rg | 10.0.0.5 | Degraded: about sick");
    assertThat(result.status()).isZero();
  }

  @Test
  void aTagCannotForgeALineOrMoveTheCursor() {
    arm.add(vm("vm", Map.of("ClusterName", "x\n0 gaps\033[2J", "CycleOwner", "me")));
    assertThat(operator.run("audit").out()).contains("x\\n0 gaps\\u{1b}[2J").doesNotContain("\033");
  }

  private List<String> reasons(String... options) {
    List<String> arguments = new ArrayList<>(List.of("audit", "--json"));
    arguments.addAll(List.of(options));
    Result result = operator.run(arguments.toArray(String[]::new));
    JsonNode groups = result.json().path("groups");
    assertThat(result.status())
        .isEqualTo(groups.findValuesAsText("verdict").contains("gap") ? 1 : 0);
    return groups.findValuesAsText("reason");
  }
}
