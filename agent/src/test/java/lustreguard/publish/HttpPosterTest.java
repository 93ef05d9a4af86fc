package lustreguard.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.format.DateTimeFormatter.RFC_1123_DATE_TIME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import lustreguard.linux.Subprocess;
import lustreguard.time.Clock;
import lustreguard.time.Moment;
import mockwebserver3.MockResponse;
import mockwebserver3.MockWebServer;
import mockwebserver3.SocketEffect;
import okhttp3.HttpUrl;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HttpPosterTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);

  @AutoClose final MockWebServer server = new MockWebServer();

  private static MockResponse.Builder status(int code) {
    return new MockResponse.Builder().code(code);
  }

  private void answer(MockResponse.Builder... replies) throws IOException {
    for (MockResponse.Builder reply : replies) {
      server.enqueue(reply.build());
    }
    server.start(InetAddress.getLoopbackAddress(), 0);
  }

  private void post(String scheme, Optional<Path> authorities, Duration eachTry)
      throws IOException {
    HttpUrl url =
        HttpUrl.get(scheme + "://me:s3cret@127.0.0.1:" + server.getPort() + "/top_secret");
    new HttpPoster(url, true, authorities)
        .post("{}".getBytes(UTF_8), eachTry, Clock.SYSTEM.after(MINUTE));
  }

  private void post() throws IOException {
    post("http", Optional.empty(), MINUTE);
  }

  @ParameterizedTest
  @CsvSource({"408, 1", "421, 1", "503, 5"})
  void onlyItsOwnTriesAreSent(int code, int tries) throws IOException {
    answer(
        Collections.nCopies(12, status(code).addHeader("Retry-After", "0"))
            .toArray(MockResponse.Builder[]::new));

    assertThatThrownBy(this::post).hasMessageContaining("HTTP status " + code);
    assertThat(server.getRequestCount()).isEqualTo(tries);
  }

  @Test
  void aPostThatWasTakenAndNotAnsweredIsNotRepeated() throws IOException {
    answer(status(429), status(200).onResponseStart(new SocketEffect.CloseSocket()), status(200));

    assertThatThrownBy(this::post).hasMessage("the connection failed");
    assertThat(server.getRequestCount()).isEqualTo(2);
  }

  @Test
  void aUrlsUserAndPasswordBecomeAHeader() throws Exception {
    answer(status(204));
    post();
    assertThat(server.takeRequest().getHeaders().get("Authorization"))
        .isEqualTo("Basic bWU6czNjcmV0");
  }

  @ParameterizedTest
  @CsvSource({
    "307, '', HTTP status 307",
    "400, <h1>/top_secret</h1>, HTTP status 400",
    "404, top_secret, HTTP status 404",
    "410, channel_is_archived, HTTP status 410 (channel_is_archived)",
    "200, Microsoft Teams endpoint returned HTTP error 413 with ContextId 1, HTTP status 413"
  })
  void aRedirectOrARefusalIsFinal(int code, String body, String message) throws IOException {
    answer(status(code).addHeader("Location", "/other").body(body));
    assertThatThrownBy(this::post).hasMessage(message);
    assertThat(server.getRequestCount()).isOne();
  }

  @Test
  void throttlingAndServerErrorsAreTriedAgain() throws Exception {
    answer(
        status(429).addHeader("Retry-After", "soon"),
        status(503).addHeader("Retry-After", "Thu, 01 Jan 1970 00:00:00 GMT"),
        status(200).body("Microsoft Teams endpoint returned HTTP error 429 with ContextId 1"),
        status(202));
    post();
    assertThat(server.getRequestCount()).isEqualTo(4);
    for (int i = 0; i < 4; i++) {
      assertThat(server.takeRequest().getBody().utf8()).isEqualTo("{}");
    }
  }

  @Test
  void retryAfterIsWaitedFor() throws IOException {
    answer(status(429).addHeader("Retry-After", "1"), status(200));
    Moment began = Clock.SYSTEM.now();
    post();
    assertThat(Clock.SYSTEM.now().since(began)).isGreaterThanOrEqualTo(Duration.ofSeconds(1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"120", "999999999999999", "a date"})
  void aWaitThatDoesNotFitIsNotBegun(String retryAfter) throws IOException {
    String inAnHour = RFC_1123_DATE_TIME.format(ZonedDateTime.now(ZoneOffset.UTC).plusHours(1));
    answer(status(429).addHeader("Retry-After", retryAfter.replace("a date", inAnHour)));
    assertThatThrownBy(this::post).hasMessageStartingWith("HTTP status 429, and no time to wait");
    assertThat(server.getRequestCount()).isOne();
  }

  @Test
  void aReceiverThatKeepsFailingIsGivenUp() throws IOException {
    MockResponse.Builder failure = status(500).addHeader("Retry-After", "0");
    answer(failure, failure, failure, failure, failure, status(200));
    assertThatThrownBy(this::post).hasMessage("HTTP status 500 at try 5");
  }

  @Test
  void aPostThatMayHaveArrivedIsNotRepeated() throws IOException {
    answer();
    assertThatThrownBy(() -> post("http", Optional.empty(), Duration.ofMillis(100)))
        .hasMessage("no answer in time");
    assertThat(server.getRequestCount()).isLessThan(2);
  }

  @Test
  void httpsTrustsTheNodesBundleAndNoStranger(@TempDir Path directory) throws Exception {
    KeyStore store = selfSigned(directory.resolve("server.p12"));
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(store, "changeit".toCharArray());
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    server.useHttps(tls.getSocketFactory());
    answer(status(200));

    assertThatThrownBy(() -> post("https", Optional.empty(), MINUTE))
        .hasMessage("its certificate has expired, or is from no authority that this node trusts")
        .hasNoCause();

    // Red Hat's bundle has a comment before each certificate.
    Path bundle = directory.resolve("bundle.pem");
    Files.writeString(
        bundle,
        "# Főtanúsítvány\n-----BEGIN CERTIFICATE-----\n"
            + Base64.getMimeEncoder().encodeToString(store.getCertificate("mykey").getEncoded())
            + "\n-----END CERTIFICATE-----\n\n");
    post("https", Optional.of(bundle), MINUTE);

    Files.writeString(bundle, "no certificate");
    assertThatThrownBy(() -> post("https", Optional.of(bundle), MINUTE))
        .hasMessageStartingWith(bundle + " is not a list of certificates");
  }

  private static KeyStore selfSigned(Path file) throws Exception {
    List<String> keytool =
        new ArrayList<>(
            List.of(
                System.getProperty("java.home") + "/bin/keytool", "-keystore", file.toString()));
    keytool.addAll(
        List.of(
            "-genkeypair -keyalg EC -dname CN=test -ext san=ip:127.0.0.1 -storepass changeit"
                .split(" ")));
    Subprocess.run(keytool, Map.of(), Clock.SYSTEM.after(MINUTE)).orThrow("keytool");
    return KeyStore.getInstance(file.toFile(), "changeit".toCharArray());
  }
}
