package lustreguard.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import lustreguard.events.Event;
import lustreguard.linux.Subprocess;
import lustreguard.record.Closure;
import lustreguard.record.EventRecord;
import lustreguard.record.Outcome;
import lustreguard.record.ReleaseReport;
import lustreguard.time.Clock;
import mockwebserver3.MockResponse;
import mockwebserver3.MockWebServer;
import okhttp3.HttpUrl;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DestinationsTest {
  @AutoClose final MockWebServer server = new MockWebServer();

  private static EventRecord record(String id) {
    Event event = new Event(id, "Preempt", "Scheduled", null, List.of("vm"), "", "");
    return EventRecord.of(
        event,
        new EventRecord.NodeNames("vm", "node"),
        new ReleaseReport(
            event, Outcome.RELEASED, false, Instant.EPOCH, 0, Closure.NONE, List.of(), List.of()));
  }

  private void post(String scheme, MockResponse.Builder reply) throws IOException {
    server.enqueue(reply.build());
    server.start(InetAddress.getLoopbackAddress(), 0);
    Webhook webhook =
        new Webhook(HttpUrl.get(scheme + "://me:s3cret@127.0.0.1:" + server.getPort() + "/s3cret"));
    webhook.send(record("a"), Clock.SYSTEM.afterMillis(30_000));
  }

  @Test
  void anEventsIdCannotLeadOutOfTheDirectory(@TempDir Path directory) throws IOException {
    new ReportDirectory(directory).send(record("../../x\ny"), Clock.SYSTEM.afterMillis(30_000));
    assertThat(directory.toFile().list()).containsExactly("vm-_._.._x_y.json");
  }

  @Test
  void aUrlsUserAndPasswordBecomeAHeader() throws Exception {
    post("http", new MockResponse.Builder().code(204));
    assertThat(server.takeRequest().getHeaders().get("Authorization"))
        .isEqualTo("Basic bWU6czNjcmV0");
  }

  @Test
  void aRedirectIsNotFollowed() {
    assertThatThrownBy(
            () ->
                post("http", new MockResponse.Builder().code(307).addHeader("Location", "/other")))
        .hasMessage("HTTP status 307");
    assertThat(server.getRequestCount()).isEqualTo(1);
  }

  @Test
  void aFailedHandshakeGivesAwayNothingOfTheUrl() {
    assertThatThrownBy(() -> post("https", new MockResponse.Builder()))
        .isInstanceOf(IOException.class)
        .message()
        .doesNotContain("s3cret", "127.0.0.1");
  }

  @Test
  void httpsWorksWithACertificateThatIsTrusted(@TempDir Path directory) throws Exception {
    Path store = directory.resolve("server.p12");
    List<String> keytool =
        new ArrayList<>(
            List.of(
                System.getProperty("java.home") + "/bin/keytool", "-keystore", store.toString()));
    keytool.addAll(
        List.of(
            "-genkeypair -keyalg EC -dname CN=test -ext san=ip:127.0.0.1 -storepass changeit"
                .split(" ")));
    Subprocess.run(keytool, Map.of(), Clock.SYSTEM.afterMillis(60_000)).orThrow("keytool");
    char[] password = "changeit".toCharArray();
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(KeyStore.getInstance(store.toFile(), password), password);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    server.useHttps(tls.getSocketFactory());

    Map<String, String> trust =
        Map.of(
            "javax.net.ssl.trustStore",
            store.toString(),
            "javax.net.ssl.trustStorePassword",
            "changeit");
    trust.forEach(System::setProperty);
    try {
      post("https", new MockResponse.Builder());
    } finally {
      trust.keySet().forEach(System::clearProperty);
    }
    assertThat(server.takeRequest().getHandshake()).isNotNull();
  }
}
