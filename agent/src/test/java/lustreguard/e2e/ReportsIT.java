package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import lustreguard.testing.Await;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.FakeAzure;
import lustreguard.testing.FakeJetpack;
import lustreguard.testing.Fixtures;
import lustreguard.testing.Hold;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import lustreguard.testing.Require;
import mockwebserver3.MockResponse;
import mockwebserver3.MockWebServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@EndToEnd
class ReportsIT {
  @AutoClose final Node node = new Node();
  @AutoClose final MockWebServer webhook = new MockWebServer();

  @BeforeEach
  void reportEverywhere() throws IOException {
    webhook.start(InetAddress.getLoopbackAddress(), 0);
    node.set("report-dir", node.box.path("reports"))
        .set("webhook", "http://127.0.0.1:" + webhook.getPort() + "/hook?key=s3cret");
  }

  @Test
  void theRecordLeavesTheNodeBeforeTheAcknowledgement() throws InterruptedException {
    webhook.enqueue(new MockResponse.Builder().build());
    Program job = Hold.IGNORES_SIGTERM.start(node);
    String event = node.evict();

    JsonNode record = node.record(event);
    assertThat(record.path("format").asInt()).isEqualTo(1);
    assertThat(
            Stream.of(
                    "/event/id",
                    "/node/vmName",
                    "/outcome",
                    "/fileSystems/0/victims/0/pid",
                    "/fileSystems/0/victims/0/signal")
                .map(field -> record.at(field).asText()))
        .containsExactly(event, FakeAzure.VM, "released", "" + job.pid(), "SIGKILL");
    assertThat(
            record.findValues("steps").stream()
                .flatMap(steps -> steps.findValuesAsText("name").stream()))
        .containsExactly("scheduler", "ask", "kill", "unmount", "prove");
    assertThat(Fixtures.json(webhook.takeRequest(1, TimeUnit.MINUTES).getBody().utf8()))
        .isEqualTo(record);
    assertThat(node.agent().says("acknowledged").err())
        .containsSubsequence("reported to", "acknowledged");
  }

  @Test
  @Tag("system")
  void destinationsThatHangCostAWarningEachAndNoSecret() {
    FakeJetpack.install(node, false);
    node.box.sh("echo '[ $1 != log ] || sleep 600' >>$DIR/jetpack/bin/jetpack");
    node.record(node.evict());
    assertThat(node.journal())
        .contains("could not report to the webhook", "could not report to jetpack");
    for (String command : List.of("status --json", "check", "settings")) {
      Program shown = node.command(command);
      shown.status();
      assertThat(shown.out() + shown.err() + node.journal()).doesNotContain("s3cret");
    }
  }

  @Test
  void aFileSystemThatIsStillHeldIsReportedWithTheReasonThenAgainWhenItGoes() {
    Program system = node.job(Hold.hidden(""));
    node.set("webhook", "").startAgent();
    String event = node.azure.publish("Preempt");
    assertThat(node.record(event).path("outcome").asText()).isEqualTo("held");
    assertThat(node.record(event).at("/fileSystems/0/reasons/0").asText())
        .contains("/proc does not show");
    system.crash();
    node.assertAcknowledged(event);
    assertThat(node.record(event).path("outcome").asText()).isEqualTo("released");
    assertThat(node.box.sh("ls -A $DIR/reports").lines()).hasSize(2).contains("nodes");
  }

  @Test
  void theMetricsFollowTheEvictionAndSatisfyPromtool() {
    node.set("webhook", "")
        .set("metrics-file", node.box.path("textfile/lustre-guard.prom"))
        .startAgent();
    Supplier<String> metrics = () -> node.box.read("textfile/lustre-guard.prom");
    Await.until(() -> metrics.get().contains("lustre_guard_guarded_mounts 1\n"), metrics);
    node.evict();
    Await.until(() -> metrics.get().contains("lustre_guard_acknowledgements_total 1\n"), metrics);
    assertThat(metrics.get())
        .contains(
            "events_total{type=\"Preempt\"} 1\n",
            "outcomes_total{outcome=\"released\"} 1\n",
            "guarded_mounts 0\n",
            "step_duration_seconds{step=\"prove\"}");
    Require.command("promtool");
    node.box.sh("promtool check metrics <$DIR/textfile/lustre-guard.prom");
  }
}
