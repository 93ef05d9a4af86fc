package lustreguard.mockazure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.Proxy;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import lustreguard.journal.Log;
import lustreguard.testing.Fixtures;
import lustreguard.time.Clock;
import okhttp3.Headers;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SimulatorTest {
  private static final String EVENTS = "/metadata/scheduledevents?api-version=2020-07-01";

  private final AtomicReference<Instant> now =
      new AtomicReference<>(Instant.parse("2026-04-01T00:00:00Z"));
  private final Schedule schedule =
      new Schedule("vm_1", Duration.ofMinutes(1), now::get, Log.SILENT);

  private JsonNode document() {
    return document("2020-07-01");
  }

  private JsonNode document(String version) {
    return Fixtures.json(Reply.json(schedule.document(version)).body());
  }

  private void pass(int seconds) {
    now.updateAndGet(time -> time.plusSeconds(seconds));
  }

  private static int status(
      Simulator simulator, String method, String path, String header, String body)
      throws IOException {
    Request request =
        new Request.Builder()
            .url(simulator.endpoint() + path)
            .headers(Headers.of(header.split(" ")))
            .method(method, body == null ? null : RequestBody.create(body.getBytes(UTF_8)))
            .build();
    try (Response response =
        new OkHttpClient.Builder().proxy(Proxy.NO_PROXY).build().newCall(request).execute()) {
      return response.code();
    }
  }

  private static Simulator serve(boolean throttle) throws IOException {
    return new Simulator(
        new Simulator.Options(0, "vm_1", Duration.ofMinutes(1), throttle),
        id -> {},
        Clock.SYSTEM,
        Log.SILENT);
  }

  @Test
  void anEventIsScheduledThenStartedThenGone() {
    String id = schedule.raise(Notice.of(EventType.PREEMPT));
    assertThat(document().toString())
        .isEqualTo(
            "{\"DocumentIncarnation\":2,\"Events\":[{\"EventId\":\""
                + id
                + "\",\"EventStatus\":\"Scheduled\",\"EventType\":\"Preempt\",\"ResourceType\":\"VirtualMachine\",\"Resources\":[\"vm_1\"],"
                + "\"NotBefore\":\"Wed, 01 Apr 2026 00:00:30 GMT\",\"Description\":\"Simulated by lustre-guard.\",\"EventSource\":\"Platform\",\"DurationInSeconds\":-1}]}");
    pass(30);
    assertThat(document().toString())
        .contains("\"DocumentIncarnation\":3", id, "Started", "\"NotBefore\":\"\"");
    assertThat(schedule.cancel(id)).isFalse();
    pass(60);
    assertThat(document().toString()).isEqualTo("{\"DocumentIncarnation\":4,\"Events\":[]}");
  }

  @ParameterizedTest
  @EnumSource(EventType.class)
  void approvalStartsAnyEventButAnAdvisory(EventType type) {
    List<String> id = List.of(schedule.raise(Notice.of(type)).toLowerCase(Locale.ROOT));
    assertThat(schedule.approve(id)).isTrue();
    assertThat(schedule.approve(id)).as("a second time").isTrue();
    assertThat(document("2024-07-09").at("/Events/0/EventStatus").asText())
        .isEqualTo(type == EventType.REBALANCE ? "Advisory" : "Started");
  }

  @Test
  void aCancelledEventDisappears() {
    assertThat(schedule.cancel(schedule.raise(Notice.of(EventType.REBOOT)))).isTrue();
    assertThat(document().path("Events")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "2017-03-01,3,6,_vm_1",
    "2017-08-01,3,6,vm_1",
    "2017-11-01,4,6,vm_1",
    "2019-01-01,5,6,vm_1",
    "2019-04-01,5,7,vm_1",
    "2019-08-01,5,8,vm_1",
    "2020-07-01,5,9,vm_1",
    "2024-07-09,6,9,vm_1"
  })
  void eachVersionShowsItsOwnTypesAndFields(String version, int types, int fields, String name) {
    Arrays.stream(EventType.values()).map(Notice::of).forEach(schedule::raise);
    JsonNode events = document(version).path("Events");
    assertThat(events)
        .hasSize(types)
        .allMatch(
            event -> event.size() == fields && event.at("/Resources/0").asText().equals(name));
  }

  @ParameterizedTest
  @CsvSource({
    "200,GET," + EVENTS + ",Metadata true,",
    "400,GET," + EVENTS + ",Other true,",
    "400,GET," + EVENTS + ",Metadata true X-Forwarded-For a,",
    "400,GET," + EVENTS + "&api-version=2020-07-01,Metadata true,",
    "400,GET,/metadata/scheduledevents?api-version=latest,Metadata true,",
    "400,GET,/metadata/scheduledevents,Metadata true,",
    "400,POST," + EVENTS + ",Metadata true,{",
    "400,POST," + EVENTS + ",Metadata true,{}",
    "405,PUT," + EVENTS + ",Metadata true,{}",
    "400,GET,/metadata/instance/compute/name?api-version=2021-03-01,Metadata true,",
    "200,GET,/metadata/instance/compute/name?api-version=2021-03-01&format=text,Metadata true,",
    "404,GET,/metadata/instance/nothing?api-version=2021-03-01,Metadata true,"
  })
  void requestsAreJudgedAsAzureJudgesThem(
      int expected, String method, String path, String header, String body) throws IOException {
    try (Simulator simulator = serve(false)) {
      assertThat(status(simulator, method, path, header, body)).isEqualTo(expected);
    }
  }

  @Test
  void aFloodIsThrottledOnRequest() throws IOException {
    try (Simulator simulator = serve(true)) {
      Set<Integer> statuses = new HashSet<>();
      for (int i = 0; i < 100; i++) {
        statuses.add(status(simulator, "GET", EVENTS, "Metadata true", null));
      }
      assertThat(statuses).containsExactlyInAnyOrder(200, 429);
    }
  }
}
