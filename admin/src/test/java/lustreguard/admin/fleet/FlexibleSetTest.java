package lustreguard.admin.fleet;

import static lustreguard.admin.fleet.Resources.arrayTags;
import static lustreguard.admin.fleet.Resources.flexibleSet;
import static lustreguard.admin.fleet.Resources.headTags;
import static lustreguard.admin.fleet.Resources.id;
import static lustreguard.admin.fleet.Resources.member;
import static lustreguard.admin.fleet.Resources.notification;
import static lustreguard.admin.fleet.Resources.notified;
import static lustreguard.admin.fleet.Resources.properties;
import static lustreguard.admin.fleet.Resources.spot;
import static lustreguard.admin.fleet.Resources.vm;
import static lustreguard.admin.fleet.Resources.withoutModel;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Locale;
import java.util.Map;
import lustreguard.admin.fleet.Operator.Result;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** CycleCloud creates a flexible set's members itself, so the members decide and not the model. */
final class FlexibleSetTest extends FleetFixture {
  private static final Map<String, String> HPC = arrayTags("prod", "hpc");

  @ParameterizedTest
  @CsvSource({
    "none,   on,     notified,            true",
    "silent, on,     notified,            true",
    "spot,   on,     notified,            true",
    "on,     on,     notified,            true",
    "on,     silent, unreported,          null",
    "on,     off,    behind-model,        false",
    "none,   silent, notification-off,    false",
    "silent, off,    notification-off,    false",
    "spot,   silent, regular-in-spot-set, false",
    "silent, spot,   spot,                false"
  })
  void judgesTheMember(String model, String member, String reason, String notification) {
    ObjectNode set = with(model, flexibleSet("flex", Map.of()));
    arm.add(set, with(member, member(set, "a", HPC)));

    JsonNode group = operator.run("audit", "--json").json().at("/groups/0");

    assertThat(group.path("reason").asText()).isEqualTo(reason);
    assertThat(group.path("notification").toString()).isEqualTo(notification);
    assertThat(arm.calls(".*/flex/virtualMachines")).isEmpty();
  }

  private static ObjectNode with(String setting, ObjectNode resource) {
    switch (setting) {
      case "none" -> withoutModel(resource);
      case "spot" -> spot(resource);
      case "on" -> notified(resource);
      case "off" -> notification(resource).put("enable", false);
      default -> assertThat(setting).isEqualTo("silent");
    }
    return resource;
  }

  @Test
  void findsMembersInEveryFormThatTheSpecificationAllows() {
    ObjectNode set = withoutModel(flexibleSet("flex", HPC));
    properties(set).remove("orchestrationMode");
    ObjectNode shouted = notified(member(set, "a", HPC));
    properties(shouted)
        .withObject("/virtualMachineScaleSet")
        .put("id", id(set).toUpperCase(Locale.ROOT));
    arm.add(set, shouted, notified(vm("b", HPC)).put("managedBy", id(set)));

    assertThat(operator.run("audit").rows())
        .contains("prod | hpc | flex | regular | 2 | on, 10 min | - | ok", "2 nodes, 0 gaps.");
  }

  @Test
  void membersThatCannotBeListedAreNoGap() {
    arm.add(flexibleSet("flex", HPC));
    arm.always(FakeArm.VMS, Replies.forbidden());

    assertThat(operator.run("audit").rows())
        .contains(
            "prod | hpc | flex | ? | ? | unknown | ? | unknown: not read",
            "0 nodes, 0 gaps. The audit is incomplete.");
  }

  @Test
  void aSilentMemberOfASetThatIsOutOfSightIsNoGap() {
    arm.add(member(flexibleSet("hidden", HPC), "a", HPC));

    JsonNode audit = operator.run("audit", "--json").json();

    assertThat(audit.at("/groups/0/verdict").asText()).isEqualTo("unknown");
    assertThat(audit.at("/groups/0/forcedDeletion").isNull()).isTrue();
    assertThat(audit.path("gaps").asInt(-1)).isZero();
    assertThat(audit.path("ok").asBoolean(true)).isFalse();
    assertThat(operator.run("drill", "a", "--dry-run").out())
        .contains("Warning: Azure does not say");
  }

  @Test
  void anEmptySetIsNoGap() {
    arm.add(flexibleSet("flex", HPC));

    Result result = operator.run("audit");

    assertThat(result.rows()).contains("prod | hpc | flex | ? | 0 | unknown | 0 | note: no nodes");
    assertThat(result.status()).isZero();
  }

  @Test
  void aSharedSetGetsARowForEachNodeArray() {
    ObjectNode set = withoutModel(flexibleSet("shared", Map.of()));
    arm.add(
        set,
        member(set, "stranger", Map.of()),
        member(set, "head", headTags("prod", "scheduler")),
        notified(member(set, "a", HPC)),
        spot(member(set, "s", HPC)),
        member(set, "b", arrayTags("test", "gpu")));
    assertThat(operator.run("audit").rows())
        .containsSequence(
            "prod | - | head | regular | 1 | off | - | note: single VM",
            "prod | hpc | shared | mixed | 2 | off | - | note: Spot",
            "test | gpu | shared | regular | 1 | off | - | gap: notification off",
            "");
    assertThat(operator.run("audit", "--cluster", "prod").status()).isZero();
    assertThat(operator.run("audit", "--cluster", "test").out()).contains("1 node, 1 gap.");
  }
}
