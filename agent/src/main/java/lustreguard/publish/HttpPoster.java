package lustreguard.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import lustreguard.text.Text;
import lustreguard.time.Deadline;
import lustreguard.time.Wakeup;
import okhttp3.Call;
import okhttp3.ConnectionPool;
import okhttp3.ConnectionSpec;
import okhttp3.Credentials;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okio.BufferedSink;
import org.jspecify.annotations.Nullable;

/**
 * Posts JSON to one URL, and again while the receiver asks for that. The URL is a secret, so no
 * failure repeats any part of it, or carries a cause that might.
 */
final class HttpPoster {
  private static final int MOST_TRIES = 5;
  private static final Duration FIRST_PAUSE = Duration.ofMillis(100);

  /** A try with less time than this could only end in doubt. */
  private static final Duration SHORTEST_TRY = Duration.ofMillis(200);

  /** Teams's older connectors answer 200, and give the real status in the body. */
  private static final Pattern STATUS_IN_BODY =
      Pattern.compile("Microsoft Teams endpoint returned HTTP error ([45][0-9]{2})");

  /** Slack says why in one word, such as channel_is_archived. */
  private static final Pattern ERROR_CODE = Pattern.compile("[a-z]{2,12}(_[a-z]{2,12}){1,4}");

  private final HttpUrl url;
  private final boolean readsBody;
  private final @Nullable OkHttpClient http;
  private final String whyNoClient;

  private record Reply(int status, String code, Optional<Duration> retryAfter) {
    boolean asksForRetry() {
      return status == 429 || status / 100 == 5;
    }
  }

  /** OkHttp sends any other body again by itself, after a lost connection or some statuses. */
  private static final class SentOnce extends RequestBody {
    private final byte[] json;

    SentOnce(byte[] json) {
      this.json = json;
    }

    @Override
    public boolean isOneShot() {
      return true;
    }

    @Override
    public MediaType contentType() {
      return MediaType.get("application/json");
    }

    @Override
    public long contentLength() {
      return json.length;
    }

    @Override
    public void writeTo(BufferedSink sink) throws IOException {
      sink.write(json);
    }
  }

  /**
   * Loads the authorities now, because that would take much of an eviction's time. If it fails,
   * each post does, and the agent still runs.
   */
  HttpPoster(HttpUrl url, boolean readsBody, Optional<Path> authorities) {
    this.url = url;
    this.readsBody = readsBody;
    OkHttpClient client = null;
    String problem = "";
    try {
      client = client(url, authorities);
    } catch (IOException e) {
      problem = Text.reason(e);
    }
    http = client;
    whyNoClient = problem;
  }

  private static OkHttpClient client(HttpUrl url, Optional<Path> authorities) throws IOException {
    OkHttpClient.Builder client =
        new OkHttpClient.Builder()
            .connectionSpecs(
                List.of(url.isHttps() ? ConnectionSpec.MODERN_TLS : ConnectionSpec.CLEARTEXT))
            // A connection that was kept may have been closed since, which would pass for a
            // failure.
            .connectionPool(new ConnectionPool(0, 1, TimeUnit.SECONDS))
            .followRedirects(false);
    if (url.isHttps()) {
      NodeTrust.apply(authorities, client);
    }
    return client.build();
  }

  /** A try that gets no answer is not repeated: the receiver may have taken it. */
  void post(byte[] json, Duration eachTry, Deadline deadline) throws IOException {
    Request.Builder request = new Request.Builder().url(url).post(new SentOnce(json));
    if (!url.username().isEmpty()) {
      request.header("Authorization", Credentials.basic(url.username(), url.password(), UTF_8));
    }
    for (int tries = 1; ; tries++) {
      Reply reply = tryOnce(request.build(), eachTry, deadline);
      if (reply.status() / 100 == 2) {
        return;
      }
      String refusal =
          "HTTP status " + reply.status() + reply.code() + (tries > 1 ? " at try " + tries : "");
      if (!reply.asksForRetry() || tries == MOST_TRIES) {
        throw new IOException(refusal);
      }
      Duration backoff = FIRST_PAUSE.multipliedBy(1L << (tries - 1));
      // Nodes are evicted together, and should not all come back at one moment.
      Duration pause =
          reply
              .retryAfter()
              .orElse(backoff)
              .plusMillis(ThreadLocalRandom.current().nextLong(backoff.toMillis() / 2));
      if (pause.plus(SHORTEST_TRY).compareTo(deadline.remaining()) > 0) {
        throw new IOException(
            refusal + ", and no time to wait " + Text.duration(pause) + " for another try");
      }
      new Wakeup().await(deadline.clock().after(pause));
    }
  }

  private Reply tryOnce(Request request, Duration limit, Deadline deadline) throws IOException {
    if (http == null) {
      throw new IOException(whyNoClient);
    }
    Call call = http.newCall(request);
    long millis = Math.min(limit.toMillis(), deadline.remaining().toMillis());
    call.timeout().timeout(Math.max(1, millis), TimeUnit.MILLISECONDS);
    String failure;
    try (Response response = call.execute()) {
      String body = readsBody ? response.peekBody(1000).string().strip() : "";
      Matcher hidden = STATUS_IN_BODY.matcher(body);
      boolean hasCode = ERROR_CODE.matcher(body).matches() && !url.toString().contains(body);
      return new Reply(
          hidden.find() ? Integer.parseInt(hidden.group(1)) : response.code(),
          hasCode ? " (" + body + ")" : "",
          retryAfter(response, deadline.clock().wallTime()));
    } catch (IOException | RuntimeException e) {
      failure = inWords(e);
    }
    throw new IOException(failure);
  }

  /** Seconds, or a date. */
  private static Optional<Duration> retryAfter(Response response, Instant now) {
    String seconds = response.header("Retry-After");
    if (seconds != null && seconds.matches("[0-9]{1,15}")) {
      return Optional.of(Duration.ofSeconds(Long.parseLong(seconds)));
    }
    return Optional.ofNullable(response.headers().getInstant("Retry-After"))
        .filter(now::isBefore)
        .map(date -> Duration.between(now, date));
  }

  private static String inWords(Exception failure) {
    if (failure instanceof UnknownHostException) {
      return "its host name is unknown";
    }
    if (failure instanceof SSLPeerUnverifiedException) {
      return "its certificate is for another host";
    }
    if (failure instanceof SSLException) {
      return failure.getCause() instanceof CertificateException
          ? "its certificate has expired, or is from no authority that this node trusts"
          : "the TLS handshake failed";
    }
    return failure instanceof InterruptedIOException
        ? "no answer in time"
        : "the connection failed";
  }
}
