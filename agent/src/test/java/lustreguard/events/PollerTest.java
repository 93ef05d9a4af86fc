package lustreguard.events;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import lustreguard.testing.Await;
import lustreguard.testing.Lines;
import lustreguard.time.Clock;
import lustreguard.time.Moment;
import lustreguard.work.Workers;
import mockwebserver3.Dispatcher;
import mockwebserver3.MockResponse;
import mockwebserver3.MockWebServer;
import mockwebserver3.RecordedRequest;
import okhttp3.HttpUrl;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class PollerTest {
  private static final String QUIET = "{\"Events\":[]}";
  private static final String PREEMPT = "{\"Events\":[{\"EventType\":\"Preempt\"}]}";

  @AutoClose final MockWebServer server = new MockWebServer();
  private final Lines log = new Lines();
  private final List<Document> documents = new CopyOnWriteArrayList<>();
  private final Queue<MockResponse> replies = new ConcurrentLinkedQueue<>();
  private volatile MockResponse otherwise = reply(QUIET).build();
  private MetadataClient client;
  private Poller poller;

  private static MockResponse.Builder reply(String body) {
    return new MockResponse.Builder().body(body);
  }

  @BeforeEach
  void serve() throws IOException {
    server.setDispatcher(
        new Dispatcher() {
          @Override
          public MockResponse dispatch(RecordedRequest request) {
            return requireNonNullElse(replies.poll(), otherwise);
          }
        });
    server.start(InetAddress.getLoopbackAddress(), 0);
    client = new MetadataClient(HttpUrl.get("http://127.0.0.1:" + server.getPort()), Clock.SYSTEM);
    poller =
        new Poller(
            client,
            new Poller.Listener() {
              @Override
              public void polled(Document document, Moment sent) {
                documents.add(document);
              }

              @Override
              public void pollFailed() {}
            },
            Clock.SYSTEM,
            log);
  }

  @AfterEach
  void stop() {
    poller.stop();
  }

  private void pollEvery(long millis) {
    Workers.spawn("poller", () -> poller.run(Duration.ofMillis(millis), () -> {}));
  }

  static Stream<Arguments> badReplies() {
    return Stream.of(
        Arguments.of("HTTP status 500", reply(PREEMPT).code(500)),
        Arguments.of("HTTP status 302", reply("").code(302).addHeader("Location", "/elsewhere")),
        Arguments.of("is empty", reply("")),
        Arguments.of("cut short", reply("{\"Events\":[{\"Eve")),
        Arguments.of("not JSON", reply("<html>")),
        Arguments.of("not JSON", reply("[".repeat(100_000))),
        Arguments.of("no list of events", reply("{}")),
        Arguments.of("over 1 MiB", reply(" ".repeat(1 << 20) + PREEMPT)));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("badReplies")
  void aBadReplyIsOneWarningAndThenOneLineOfRecovery(String reason, MockResponse.Builder bad) {
    otherwise = bad.build();
    pollEvery(20);
    Await.until(() -> poller.health().failures() >= 3);
    assertThat(documents).isEmpty();
    assertThat(log.all()).singleElement().asString().startsWith("warning").contains(reason);
    otherwise = reply(QUIET).build();
    Await.until(() -> !documents.isEmpty());
    assertThat(log.all().get(1)).contains("can be read again");
  }

  @Test
  void aReplyThatIsRepeatedMeansTheSameEachTime() throws IOException {
    String unreadable = "{\"Events\":[7]}";
    for (String body : List.of(QUIET, QUIET, PREEMPT, PREEMPT, unreadable, unreadable, QUIET)) {
      otherwise = reply(body).build();
      Document document = client.execute(client.newPoll());
      assertThat(document.events()).hasSize(body.equals(PREEMPT) ? 1 : 0);
      assertThat(document.unreadable()).isEqualTo(body.equals(unreadable) ? 1 : 0);
    }
  }

  @Test
  void aReplyThatNeverEndsDelaysNoPollAndIsGivenUp() {
    pollEvery(50);
    Await.until(() -> documents.size() > 2);
    replies.add(reply(" ".repeat(100_000)).throttleBody(1, 50, TimeUnit.MILLISECONDS).build());
    Await.until(replies::isEmpty);
    int before = documents.size();
    Await.until(() -> poller.health().failures() > 0);
    assertThat(documents).hasSizeGreaterThan(before + 3);
  }

  @Test
  void theFirstRequestIsWaitedForLongerThanTheOthers() {
    replies.add(reply(PREEMPT).headersDelay(7, TimeUnit.SECONDS).build());
    otherwise = reply("").code(410).build();
    pollEvery(500);
    Await.until(() -> !documents.isEmpty());
    assertThat(documents.get(0).events()).hasSize(1);
  }

  @Test
  void anOlderReplyNeverFollowsANewerOne() {
    replies.add(reply(PREEMPT).headersDelay(2, TimeUnit.SECONDS).build());
    pollEvery(3_600_000);
    Await.until(replies::isEmpty);
    poller.pollNow();
    Await.until(() -> poller.health().successes() == 2);
    assertThat(documents.get(documents.size() - 1).events()).isEmpty();
  }

  @Test
  void anAcknowledgementIsWhatAzureDocuments() throws Exception {
    client.acknowledge("A\"1");
    RecordedRequest request = server.takeRequest();
    assertThat(request.getMethod() + " " + request.getTarget())
        .isEqualTo("POST /metadata/scheduledevents?api-version=2020-07-01");
    assertThat(request.getHeaders().get("Metadata")).isEqualTo("true");
    assertThat(request.getBody().utf8())
        .isEqualTo("{\"StartRequests\":[{\"EventId\":\"A\\\"1\"}]}");
  }

  @Test
  void aReplyWithoutANameIsAnError() {
    assertThatThrownBy(client::vmName).hasMessageContaining("no name");
  }
}
