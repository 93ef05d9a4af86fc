package lustreguard.publish;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import lustreguard.events.Event;
import lustreguard.record.Abandoned;
import lustreguard.record.EventRecord;
import lustreguard.record.FileSystemReport;
import lustreguard.record.NoticeGiven;
import lustreguard.record.Outcome;
import lustreguard.record.ReleaseReport;
import lustreguard.record.SchedulerReport;
import lustreguard.settings.WebhookOptions;
import lustreguard.settings.WebhookOptions.Format;
import lustreguard.testing.Fixtures;
import lustreguard.time.Clock;
import mockwebserver3.MockResponse;
import mockwebserver3.MockWebServer;
import okhttp3.HttpUrl;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The limits and the syntax are from Slack's "Formatting text for app surfaces" and "Text object",
 * Teams's "Create and send messages", and Adaptive Cards' "Text features".
 */
class WebhookTest {
  private static final String MARKUP = "<!channel> [a](b) *c* {{TIME(0)}} &\n";

  @AutoClose final MockWebServer server = new MockWebServer();

  @BeforeEach
  void listen() throws IOException {
    server.enqueue(new MockResponse.Builder().code(202).build());
    server.start(InetAddress.getLoopbackAddress(), 0);
  }

  private Webhook webhook(Format format, boolean onlyOnTrouble) {
    return new Webhook(
        new WebhookOptions(
            HttpUrl.get("http://127.0.0.1:" + server.getPort()), format, onlyOnTrouble));
  }

  private String post(Format format, EventRecord record) throws Exception {
    webhook(format, false).send(record, Clock.SYSTEM.afterMillis(60_000));
    return server.takeRequest().getBody().utf8();
  }

  /** It gave up data, and has this text wherever text comes from outside. */
  private static EventRecord filledWith(String text) {
    SchedulerReport.Job job = new SchedulerReport.Job("7", true, text, text, "", "");
    return Records.of(
        Records.preempt(text),
        Outcome.UNCONFIRMED,
        text,
        new SchedulerReport("slurm", true, text, Collections.nCopies(200, job)),
        List.of(
            new FileSystemReport(
                text,
                "lustre",
                List.of("/" + text),
                Outcome.UNCONFIRMED,
                List.of(text),
                List.of(),
                List.of(),
                List.of(new Abandoned("fs-OST0000", 3 << 20)))));
  }

  @Test
  void slackGetsPlainTextWithItsThreeEscapes() throws Exception {
    String body = post(Format.SLACK, filledWith(MARKUP));
    JsonNode message = Fixtures.json(body);
    assertThat(body).doesNotContain("<", ">").doesNotContainPattern("&(?!amp;|lt;|gt;)");
    assertThat(message.path("mrkdwn").asBoolean(true)).isFalse();
    assertThat(message.path("blocks"))
        .allMatch(block -> block.at("/text/type").asText().equals("plain_text"))
        .extracting(block -> block.at("/text/text").asText())
        .contains("An evicted node gave up unwritten data", "Given up: 3.0 MiB of unwritten data")
        .contains("Scheduler: &lt;!channel&gt; [a](b) *c* {{TIME(0)}} &amp;\\n")
        .anyMatch(line -> line.startsWith("Jobs: 7 ") && line.endsWith("; and 195 more"));
  }

  @Test
  void teamsGetsACardWithOutsideTextOnlyWhereMarkdownIsNotRead() throws Exception {
    JsonNode message = Fixtures.json(post(Format.TEAMS, filledWith(MARKUP)));
    assertThat(message.path("type").asText()).isEqualTo("message");
    assertThat(message.at("/attachments/0/contentType").asText())
        .isEqualTo("application/vnd.microsoft.card.adaptive");
    JsonNode card = message.at("/attachments/0/content");
    assertThat(card.path("type").asText() + card.path("version").asText())
        .isEqualTo("AdaptiveCard1.2");
    assertThat(card.at("/body/0/color").asText()).isEqualTo("attention");
    assertThat(card.findParents("text"))
        .filteredOn(element -> element.path("text").asText().contains("[a](b)"))
        .isNotEmpty()
        .allMatch(element -> element.path("type").asText().equals("TextRun"));
    assertThat(card.toString()).doesNotContain("{{TIME");
  }

  @ParameterizedTest
  @ValueSource(strings = {"&", "語", "😀", "\u0001", "\uDC80"})
  void noTextTakesAMessagePastTheServicesLimits(String character) throws Exception {
    EventRecord record = filledWith(character.repeat(5000));
    assertThat(post(Format.TEAMS, record)).hasSizeLessThan(28_000);
    server.enqueue(new MockResponse.Builder().build());
    JsonNode blocks = Fixtures.json(post(Format.SLACK, record)).path("blocks");
    assertThat(blocks.at("/0/text/text").asText()).hasSizeBetween(1, 150);
    assertThat(blocks)
        .hasSizeLessThan(50)
        .allSatisfy(block -> assertThat(block.at("/text/text").asText()).hasSizeBetween(1, 3000));
  }

  @ParameterizedTest
  @EnumSource
  void troubleIsAnyOutcomeButReleased(Outcome outcome) {
    EventRecord record = Records.of(Records.preempt("a"), outcome);
    assertThat(webhook(Format.RECORD, false).wants(record)).isTrue();
    assertThat(webhook(Format.RECORD, true).wants(record)).isEqualTo(outcome != Outcome.RELEASED);
  }

  @Test
  void soAreASaveThatWasCutShortAndALateRelease() {
    Event event = Records.preempt("a");
    SchedulerReport.Job job =
        new SchedulerReport.Job("7", true, "ada", "", "", "", "cut-short", "", null, null);
    EventRecord cut =
        Records.of(
            event,
            Outcome.RELEASED,
            "node",
            new SchedulerReport("slurm", true, "", List.of(job)),
            List.of());
    EventRecord late =
        EventRecord.of(
            event,
            cut.node(),
            new NoticeGiven(9000L, 9000L, 3000L, true),
            new ReleaseReport(
                event,
                Outcome.RELEASED,
                false,
                Instant.EPOCH,
                9001,
                SchedulerReport.NONE,
                List.of(),
                List.of()),
            Duration.ZERO);

    assertThat(List.of(cut, late)).allMatch(webhook(Format.SLACK, true)::wants);
  }

  @Test
  void whoeverHeardOfTroubleHearsOfItsEnd() throws IOException {
    Webhook webhook = webhook(Format.SLACK, true);
    webhook.send(Records.of(Records.preempt("a"), Outcome.HELD), Clock.SYSTEM.afterMillis(60_000));
    assertThat(webhook.wants(Records.of(Records.preempt("a"), Outcome.RELEASED))).isTrue();
    assertThat(webhook.wants(Records.of(Records.preempt("b"), Outcome.RELEASED))).isFalse();
  }

  @Test
  void aShutdownIsNotPosted() {
    EventRecord record = Records.of(Event.standingFor("Shutdown"), Outcome.RELEASED);
    assertThat(webhook(Format.RECORD, false).wants(record)).isFalse();
  }

  @ParameterizedTest
  @EnumSource
  void aTestMessageNamesTheNodeAndIsNoRecord(Format format) throws Exception {
    webhook(format, true).sendTest("hpc-7", Clock.SYSTEM.afterMillis(60_000));
    String body = server.takeRequest().getBody().utf8();
    assertThat(body).contains("hpc-7", "test");
    assertThat(Fixtures.json(body).has("format")).isFalse();
  }
}
