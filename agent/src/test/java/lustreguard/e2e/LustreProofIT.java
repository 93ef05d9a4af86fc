package lustreguard.e2e;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import lustreguard.testing.Await;
import lustreguard.testing.CapturedClient;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.FakeAzure;
import lustreguard.testing.Fixtures;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A Preempt, judged by what {@code scripts/trial} captured of a real client under a writer. Only
 * Lustre can put its type in a mount table, so the client is as a lazy unmount leaves it:
 * connected, with no mount. The test plays the kernel's part.
 */
@EndToEnd
class LustreProofIT {
  /** The order in which each version's entries go. */
  private static final Map<String, List<String>> TEARDOWN =
      Map.of("2.15", List.of("osc", "llite", "mdc"), "2.17", List.of("llite", "osc", "mdc"));

  private static final String SYSFS = "/sys/fs/lustre/";

  record Client(String version, boolean mountIsSet) {}

  @AutoClose final Node node = new Node();
  private Program agent;
  private String event;

  static List<Client> clients() {
    return List.of(
        new Client("2.15", false),
        new Client("2.15", true),
        new Client("2.17", false),
        new Client("2.17", true));
  }

  @ParameterizedTest
  @MethodSource("clients")
  void aQuickDisconnectIsAcknowledgedAsReleased(Client client) throws IOException {
    preempt(client);
    answerTheFlush();
    assertNotAcknowledged();

    for (String kind : TEARDOWN.get(client.version())) {
      for (String entry : entries(kind)) {
        remove(kind, entry);
      }
    }
    assertThat(recordAtTheAcknowledgement().path("outcome").asText())
        .as(agent.err())
        .isEqualTo("released");
  }

  @ParameterizedTest
  @MethodSource("clients")
  @Tag("system")
  void nothingIsAcknowledgedWhileOneEntryStands(Client client) throws IOException {
    preempt(client);
    answerTheFlush();

    for (String kind : TEARDOWN.get(client.version())) {
      for (String entry : entries(kind)) {
        assertNotAcknowledged();
        remove(kind, entry);
      }
    }
    // A teardown as slow as this one may have timed out.
    assertThat(recordAtTheAcknowledgement().path("outcome").asText())
        .isIn("released", "unconfirmed");
  }

  private void preempt(Client client) {
    node.box.sh("umount $DIR/lustre");
    CapturedClient.show(node, client.version());

    String command = node.set("report-dir", node.box.path("reports")).commandLine("run");
    if (!client.mountIsSet()) {
      node.box.sh("sed -i '/^mount =/d' $DIR/agent.conf");
    }
    agent = node.box.start("exec " + command);
    node.azure.awaitPolls(2);
    // Long enough that a busy machine does not bring the deadline into it.
    event = node.azure.publish("Preempt", 600, List.of(FakeAzure.VM));
  }

  /** A target writes its data and gives back its locks, once the agent has asked it to. */
  private void answerTheFlush() throws IOException {
    for (String kind : List.of("mdc", "osc")) {
      for (String target : entries(kind)) {
        String locks = SYSFS + "ldlm/namespaces/" + target;
        Await.until(() -> node.box.read(locks + "/lru_size").startsWith("clear"), agent::err);
        zero(locks + "/resource_count");
        zero(locks + "/lock_unused_count");
        if (kind.equals("osc")) {
          zero(SYSFS + "osc/" + target + "/cur_dirty_bytes");
        }
      }
    }
  }

  /** In one step, since sysfs never shows half of a value. */
  private void zero(String file) throws IOException {
    Path draft = Files.writeString(node.box.reach("/sys/fs/draft"), "0\n");
    Files.move(draft, node.box.reach(file), ATOMIC_MOVE);
  }

  private List<String> entries(String kind) {
    List<String> entries = List.of(node.box.reach(SYSFS + kind).toFile().list());
    assertThat(entries).as("the captured entries of %s", kind).isNotEmpty();
    return entries;
  }

  private void remove(String kind, String entry) throws IOException {
    Files.move(node.box.reach(SYSFS + kind + "/" + entry), node.box.reach("/sys/fs/" + entry));
  }

  private void assertNotAcknowledged() {
    node.azure.awaitPolls(10);
    assertThat(node.azure.approvals).as(agent.err()).isEmpty();
  }

  private JsonNode recordAtTheAcknowledgement() {
    Await.until(() -> node.azure.approvals.containsKey(event), agent::err);
    return Fixtures.json(node.box.read("reports/" + FakeAzure.VM + "-" + event + ".json"));
  }
}
