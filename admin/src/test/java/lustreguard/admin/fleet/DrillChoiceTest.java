package lustreguard.admin.fleet;

import static lustreguard.admin.fleet.Replies.forbidden;
import static lustreguard.admin.fleet.Replies.json;
import static lustreguard.admin.fleet.Resources.arrayTags;
import static lustreguard.admin.fleet.Resources.behind;
import static lustreguard.admin.fleet.Resources.deleting;
import static lustreguard.admin.fleet.Resources.flexibleSet;
import static lustreguard.admin.fleet.Resources.headTags;
import static lustreguard.admin.fleet.Resources.id;
import static lustreguard.admin.fleet.Resources.instance;
import static lustreguard.admin.fleet.Resources.member;
import static lustreguard.admin.fleet.Resources.named;
import static lustreguard.admin.fleet.Resources.notified;
import static lustreguard.admin.fleet.Resources.properties;
import static lustreguard.admin.fleet.Resources.spot;
import static lustreguard.admin.fleet.Resources.uniformSet;
import static lustreguard.admin.fleet.Resources.vm;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Locale;
import java.util.Map;
import lustreguard.admin.fleet.Operator.Result;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which node a name means, and every reason for leaving it alone. */
final class DrillChoiceTest extends FleetFixture {
  private static final Map<String, String> HPC = arrayTags("prod", "hpc");

  @AfterEach
  void nothingWasDestroyed() {
    assertThat(arm.changes()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hpc_1", "HPC_1", "hpc-host1", "ID"})
  void aDryRunShowsTheOneNodeThatTheWholeNameMeans(String name) {
    String id = id(instance(arm.add(notified(uniformSet("hpc", HPC)), 12), 1));
    Result result =
        operator.run(
            "drill", name.replace("ID", id.toLowerCase(Locale.ROOT)), "--dry-run", "--yes");
    assertThat(result.rows())
        .containsSequence(
            "node | hpc_1",
            "host name | hpc-host1",
            "cluster | prod",
            "node array | hpc",
            "resource | " + id,
            "by | a delete (notification on, 10 min)",
            "Dry run: nothing was changed.");
    assertThat(result.status()).isZero();
  }

  @Test
  void warnsThatNoTerminateMayCome() {
    arm.add(uniformSet("off", HPC), 1);
    ObjectNode set = notified(uniformSet("late", HPC));
    arm.add(set, behind(instance(set, 0)));
    assertThat(operator.run("drill", "off_0", "--dry-run").out())
        .contains("Warning: the notification is off");
    JsonNode plan = operator.run("drill", "late_0", "--dry-run", "--json").json();
    assertThat(plan.at("/warnings/0").asText()).contains("behind its scale set's model");
    assertThat(plan.path("stage").asText()).isEqualTo("planned");
  }

  @ParameterizedTest
  @CsvSource({"'n\n', cancelled", "'\n', cancelled", "'yes please\n', cancelled", "'', no answer"})
  void anythingButYesCancels(String typed, String expected) {
    arm.add(uniformSet("hpc", HPC), 1);
    operator.typed = typed;
    Result result = operator.run("drill", "hpc_0");
    assertThat(result.out()).startsWith("The drill destroys this VM");
    assertThat(result.err())
        .startsWith("Destroy hpc_0? [y/N] ")
        .contains(expected, "nothing was changed");
    assertThat(result.status()).isEqualTo(1);
  }

  @Test
  void refusesAnAmbiguousNameUntilItIsNarrowed() {
    ObjectNode one = uniformSet("one", HPC);
    ObjectNode two = uniformSet("two", arrayTags("test", "hpc"));
    arm.add(one, two, named(instance(one, 0), "node-1"), named(instance(two, 0), "node-1"));
    assertThat(refusal("node-1")).contains("is ambiguous", id(one), id(two));
    assertThat(operator.run("drill", "node-1", "--cluster", "test", "--dry-run").rows())
        .contains("node | two_0");
  }

  @Test
  void anUnreadSetMakesEveryNameAmbiguousButNotAnId() {
    ObjectNode set = arm.add(uniformSet("hpc", HPC), 1);
    arm.add(uniformSet("hidden", HPC), 1);
    arm.always(".*/hidden/virtualMachines", forbidden());
    assertThat(refusal("hpc-host0")).endsWith("may mean a node that was not seen");
    assertThat(operator.run("drill", id(instance(set, 0)), "--dry-run").status()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hpc", "hpc_", "hpc_00", "0", "", "hpc_*"})
  void refusesAPartOfAName(String name) {
    arm.add(uniformSet("hpc", HPC), 1);
    assertThat(refusal(name)).startsWith("found no node").endsWith("the nearest is \"hpc_0\"");
  }

  @Test
  void refusesAScaleSetsId() {
    assertThat(refusal(id(arm.add(uniformSet("hpc", HPC), 1)))).startsWith("found no node");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "scheduler",
        "boss-vm",
        "nameless",
        "standby_0",
        "scheduler-old_0",
        "flexible-head"
      })
  void refusesASchedulerEvenOnSpot(String name) {
    ObjectNode flexible = flexibleSet("flex", HPC);
    arm.add(
        spot(vm("vm1", headTags("prod", "scheduler"))),
        spot(vm("boss-vm", headTags("prod", "boss"))),
        spot(vm("nameless", Map.of("CycleCloudCluster", "/sites/s/clusters/prod"))),
        flexible,
        member(flexible, "flexible-head", headTags("prod", "primary")));
    arm.add(uniformSet("standby", arrayTags("prod", "scheduler-ha")), 1);
    arm.add(uniformSet("scheduler-old", Map.of("ClusterName", "prod", "CycleOwner", "me")), 1);
    assertThat(refusal(name)).endsWith("it is a scheduler or another head node");
  }

  @ParameterizedTest
  @ValueSource(strings = {"web", "aks_0", "attached"})
  void refusesWhatCycleCloudDidNotTag(String name) {
    ObjectNode flexible = flexibleSet("flex", HPC);
    arm.add(spot(vm("web", Map.of())), flexible, member(flexible, "attached", Map.of()));
    arm.add(spot(uniformSet("aks", Map.of("ClusterName", "prod"))), 1);
    assertThat(refusal(name)).endsWith("CycleCloud did not tag it");
  }

  @Test
  void refusesANodeThatNoEventWouldReach() {
    arm.add(vm("lone", HPC), deleting(spot(vm("going", HPC))));
    assertThat(refusal("lone")).contains("neither Spot nor in a scale set");
    assertThat(refusal("going")).endsWith("Azure is deleting it already");
  }

  @Test
  void refusesANodeThatWasReplacedMeanwhile() {
    ObjectNode successor = instance(arm.add(uniformSet("hpc", HPC), 1), 0);
    properties(successor).put("vmId", "another");
    arm.always("GET .*/virtualMachines/0", json(200, successor.toString()));
    assertThat(refusal("hpc_0"))
        .isEqualTo("hpc_0 has become another VM meanwhile; nothing was changed");
  }

  @Test
  void aHostNameCannotForgeALineOfThePlan() {
    arm.add(named(spot(vm("vm", HPC)), "x\n  cluster     test"));
    assertThat(operator.run("drill", "vm", "--dry-run").rows())
        .doesNotContain("cluster | test")
        .contains("cluster | prod");
  }

  private String refusal(String name) {
    return operator.run("drill", name, "--yes").complaint(1);
  }
}
