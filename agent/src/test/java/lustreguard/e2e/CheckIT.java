package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collections;
import java.util.List;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.FakeAzure;
import lustreguard.testing.FakeJetpack;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@EndToEnd
class CheckIT {
  @AutoClose final Node node = new Node();

  private List<String> problems() {
    Program check = node.command("check --json");
    List<JsonNode> problems =
        check
            .json()
            .path("findings")
            .valueStream()
            .filter(finding -> finding.path("level").asText().equals("problem"))
            .toList();
    assertThat(check.status()).isEqualTo(problems.isEmpty() ? 0 : 1);
    assertThat(problems).allMatch(finding -> finding.hasNonNull("cure"));
    // The machine's own disk is not the test's to fill or to free.
    return problems.stream()
        .map(finding -> finding.path("message").asText())
        .filter(message -> !message.startsWith("/ is "))
        .toList();
  }

  @Test
  void aHealthyNodeHasNoProblem() {
    FakeJetpack.install(node, true);
    node.set("report-dir", node.box.path("reports")).set("webhook", "http://127.0.0.1:1/s3cret");
    node.startAgent();
    assertThat(problems()).isEmpty();
    node.set("grace", "9s");
    assertThat(node.command("check").says("This node is").out())
        .contains("agent.conf has changed since the agent read it")
        .contains("the hooks are in place", "so Azure's own events are not seen")
        .contains("was written and removed", "on this VM's own disk", "the shield is off")
        .containsPattern("untried +webhook")
        .doesNotContain("s3cret");
    assertThat(node.box.sh("find $DIR/reports -name '*check*'")).isEmpty();
  }

  @Test
  void everyGapIsNamed() {
    FakeJetpack.install(node, true);
    node.azure.nameFaults.add(new FakeAzure.Fault(500, ""));
    node.box.sh(
        "umount -n $DIR/lustre; mkdir $DIR/state; mount -n -t tmpfs -o size=4k full $DIR/state; fallocate -l 4k $DIR/state/filler");
    node.box.sh("mkdir $DIR/share; mount -n -t tmpfs -o ro share $DIR/share");
    node.set("scheduler", "openpbs").set("report-dir", node.box.path("share/not/made/yet"));
    assertThat(String.join("\n", problems()))
        .contains(
            "the agent is not running",
            "cannot be reached: HTTP status 500",
            "lustre is not mounted",
            "onPreempt.sh does not call the agent",
            "cannot find pbsnodes or qstat or qrerun or qsig",
            "every record would be lost: Read-only file system",
            "state is full");
  }

  @Test
  @Tag("system")
  void aNearlyFullDiskIsNamed() {
    node.box.sh(
        "mkdir $DIR/state; mount -n -t tmpfs -o size=100m small $DIR/state; fallocate -l 97m $DIR/state/filler");
    assertThat(problems()).contains(node.box.path("state") + " is nearly full: 3 MiB are left");
  }

  @Test
  @Tag("system")
  void aDryRunThatCannotPollIsNoProtection() {
    node.set("dry-run", "true").startAgent();
    node.azure.pollFaults.addAll(Collections.nCopies(10_000, new FakeAzure.Fault(410, "")));
    node.agent().says("cannot read scheduled events");
    assertThat(String.join("\n", problems())).contains("dry run", "HTTP status 410");
  }

  @Test
  void withNoLustreThereIsNothingToGuard() {
    Program check =
        node.box.start(
            node.launcher()
                + " check --config /dev/null --state-dir $DIR/state --endpoint "
                + node.azure.endpoint());
    assertThat(check.says("no Lustre file system is mounted").status()).isEqualTo(1);
  }

  @Test
  @Tag("system")
  void aReleasedNodeIsAProblemUntilItIsRestored() {
    node.azure.withdraw(node.evict());
    assertThat(problems()).singleElement().asString().contains("but is still alive");
    node.command("restore").succeeds();
    assertThat(problems()).isEmpty();
  }
}
