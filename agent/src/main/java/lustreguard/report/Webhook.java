package lustreguard.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import lustreguard.record.Destination;
import lustreguard.record.EventRecord;
import lustreguard.text.JsonCodec;
import lustreguard.time.Deadline;
import okhttp3.Call;
import okhttp3.ConnectionSpec;
import okhttp3.Credentials;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;

/** Posts each record. The URL is a secret, so no message repeats any part of it. */
public final class Webhook implements Destination {
  private final HttpUrl url;
  private final OkHttpClient http;

  /** Built now, because loading the trust store would take much of the time there is. */
  public Webhook(HttpUrl url) {
    this.url = url;
    http =
        new OkHttpClient.Builder()
            .connectionSpecs(
                List.of(url.isHttps() ? ConnectionSpec.MODERN_TLS : ConnectionSpec.CLEARTEXT))
            .followRedirects(false)
            .build();
  }

  @Override
  public String name() {
    return "the webhook";
  }

  @Override
  public void send(EventRecord record, Deadline deadline) throws IOException {
    RequestBody body =
        RequestBody.create(JsonCodec.COMPACT.asBytes(record), MediaType.get("application/json"));
    Request.Builder request = new Request.Builder().url(url).post(body);
    if (!url.username().isEmpty()) {
      request.header("Authorization", Credentials.basic(url.username(), url.password(), UTF_8));
    }
    Call call = http.newCall(request.build());
    call.timeout().timeout(Math.max(1, deadline.remaining().toMillis()), TimeUnit.MILLISECONDS);
    int status;
    try (Response response = call.execute()) {
      status = response.code();
    } catch (IOException | RuntimeException e) {
      throw new IOException(inWords(e), e);
    }
    if (status / 100 != 2) {
      throw new IOException("HTTP status " + status);
    }
  }

  private static String inWords(Exception failure) {
    if (failure instanceof UnknownHostException) {
      return "its host name is unknown";
    }
    if (failure instanceof SSLException) {
      return "the TLS handshake failed, or its certificate is not trusted";
    }
    return failure instanceof InterruptedIOException
        ? "no answer in time"
        : "the connection failed";
  }
}
