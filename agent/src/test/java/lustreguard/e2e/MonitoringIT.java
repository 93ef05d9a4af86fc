package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import lustreguard.testing.Await;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.FakeAzure;
import lustreguard.testing.Fixtures;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import lustreguard.testing.Require;
import lustreguard.testing.Sandbox;
import mockwebserver3.MockResponse;
import mockwebserver3.MockWebServer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Chat, and the recipes in examples/ with the real node_exporter and Prometheus. */
@EndToEnd
class MonitoringIT {
  private static final String RULES = Fixtures.projectFile("examples/prometheus/alerts.yml");

  private static MockWebServer receiver(int... statuses) throws IOException {
    MockWebServer server = new MockWebServer();
    for (int status : statuses) {
      server.enqueue(new MockResponse.Builder().code(status).addHeader("Retry-After", "3").build());
    }
    server.start(InetAddress.getLoopbackAddress(), 0);
    return server;
  }

  private static String urlOf(MockWebServer receiver) {
    return "http://127.0.0.1:" + receiver.getPort() + "/hook?sig=s3cret";
  }

  @Test
  @Tag("system")
  void theAcknowledgementWaitsForAThrottledPostWhereTheNoticeAllows() throws Exception {
    try (Node node = new Node();
        MockWebServer teams = receiver(429, 202, 202)) {
      node.set("webhook", urlOf(teams)).set("webhook-format", "teams").startAgent();
      node.assertAcknowledged(node.azure.publish("Terminate", 600, List.of(FakeAzure.VM)));
      assertThat(teams.getRequestCount()).isEqualTo(2);
      assertThat(teams.takeRequest().getBody().utf8()).contains("AdaptiveCard", FakeAzure.VM);
      node.agent().says("reported to the webhook");
    }
  }

  @Test
  @Tag("system")
  void aCleanEvictionIsNotPostedOrSaidToBeWhenOnlyTroubleIsWanted() throws Exception {
    try (Node node = new Node();
        MockWebServer slack = receiver(200)) {
      node.set("webhook", urlOf(slack)).set("webhook-on", "trouble").evict();
      assertThat(slack.getRequestCount()).isZero();
      assertThat(node.journal()).doesNotContain("the webhook");
    }
  }

  @Test
  void aTestMessageIsSentOrItsFailureNamed() throws Exception {
    try (Node node = new Node();
        MockWebServer slack = receiver(200, 404)) {
      node.set("webhook", urlOf(slack)).set("webhook-format", "Slack");
      node.command("test-message").succeeds().says("in the format slack");
      assertThat(slack.takeRequest(1, TimeUnit.MINUTES).getBody().utf8()).contains("plain_text");
      Program refused = node.command("test-message").says("HTTP status 404");
      assertThat(refused.status()).isOne();
      assertThat(refused.out() + refused.err()).doesNotContain("s3cret", "127.0.0.1");
    }
  }

  @Test
  void eachAlertFiresForItsNodeAlone() {
    Require.command("promtool");
    try (Sandbox box = new Sandbox()) {
      box.write("alerts.yml", RULES);
      box.write("cases.yml", Fixtures.resource("alert-cases.yml"));
      assertThat(box.sh("cd $DIR; promtool test rules cases.yml")).contains("SUCCESS");
    }
  }

  @Test
  @Tag("system")
  void theRecipeFillsTheDashboardUnderCycleCloudMonitoring() {
    Sandbox.requireRoot();
    Require.command("prometheus");
    Require.command("prometheus-node-exporter");
    try (Node node = new Node("--net")) {
      Sandbox box = node.box;
      box.sh(Fixtures.resource("cyclecloud-monitoring.sh"));
      box.write("recipe", Fixtures.projectFile("examples/cyclecloud-monitoring/expose-metrics.sh"));
      String apply =
          "PATH=$DIR/bin:$PATH $DIR/recipe; cat /etc/sysconfig/node_exporter /opt/prometheus/*";
      assertThat(box.sh(apply)).isEqualTo(box.sh(apply));
      assertThat(box.read("systemctl.calls")).contains("restart node_exporter prometheus");

      box.sh("ln -s /etc/lustre-guard.conf.d $DIR/agent.conf.d");
      box.start("exec " + node.launcher() + " simulate").says("simulating");
      node.set("endpoint", "http://127.0.0.1:8169").launchAgent("");
      box.start(
          ". /etc/sysconfig/node_exporter; exec "
              + Node.AS_USER
              + "prometheus-node-exporter $OPTIONS");
      box.start(
          "exec prometheus --config.file=/opt/prometheus/prometheus.yml --storage.tsdb.path=$DIR/data");

      Map<String, String> panels = panels();
      for (String title : panels.keySet()) {
        String expected =
            switch (title) {
              case "Guarded nodes" -> "=> 1 @";
              case "Not polling", "Without the agent", "Cannot tell" -> "=> 0 @";
              case "Nodes to look at" -> "^\\s*$";
              default -> "=> ";
            };
        awaitAnswer(box, panels.get(title), expected);
      }
      Pattern.compile("lustre_guard_\\w+")
          .matcher(RULES)
          .results()
          .forEach(name -> awaitAnswer(box, name.group(), "=> "));

      box.sh(node.launcher() + " simulate --raise Preempt");
      awaitAnswer(box, panels.get("Nodes to look at"), "why=\"no Lustre mounted\"");
      awaitAnswer(box, panels.get("Guarded nodes"), "=> 0 @");

      node.agent().crash();
      box.sh("rm /var/lib/node_exporter/textfile/lustre-guard.prom");
      awaitAnswer(box, panels.get("Without the agent"), "=> 1 @");
    }
  }

  /** Each panel's query, as Grafana sends it when all clusters are chosen. */
  private static Map<String, String> panels() {
    Map<String, String> queries = new HashMap<>();
    for (JsonNode panel :
        Fixtures.json(Fixtures.projectFile("examples/grafana/dashboard.json")).path("panels")) {
      queries.put(
          panel.path("title").asText(),
          panel.at("/targets/0/expr").asText().replace("$cluster", ".*"));
    }
    return queries;
  }

  private static void awaitAnswer(Sandbox box, String query, String regex) {
    String ask =
        "promtool query instant http://127.0.0.1:9090 "
            + Sandbox.word(query)
            + " 2>&1 || echo failed";
    Await.until(
        () -> Pattern.compile(regex).matcher(box.sh(ask + "; sleep 0.2")).find(),
        () -> query + " gave " + box.sh(ask));
  }
}
