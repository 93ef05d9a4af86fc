package lustreguard.events;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.net.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import lustreguard.text.JsonCodec;
import lustreguard.time.Clock;
import lustreguard.time.Moment;
import okhttp3.Call;
import okhttp3.ConnectionSpec;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okio.ByteString;
import org.jspecify.annotations.Nullable;

/** The three requests that the agent makes of the metadata service. */
public final class MetadataClient {
  private static final String EVENTS = "/metadata/scheduledevents?api-version=2020-07-01";
  private static final String NAME = "/metadata/instance/compute?api-version=2021-03-01";
  private static final int LARGEST_REPLY = 1024 * 1024;
  private static final Duration REQUEST_LIMIT = Duration.ofSeconds(5);

  private record Reply(ByteString body, String date) {}

  private final OkHttpClient http;
  private final Request poll;
  private final Request name;
  private final Clock clock;
  private final Consumer<Instance> described;
  private final Map<String, Call> acknowledgements = new ConcurrentHashMap<>();
  // An idle node gets the same bytes all day.
  private volatile @Nullable ByteString quietReply;

  public MetadataClient(HttpUrl endpoint, Clock clock) {
    this(endpoint, clock, instance -> {});
  }

  /** The listener hears each answer to {@link #instance}. */
  public MetadataClient(HttpUrl endpoint, Clock clock, Consumer<Instance> described) {
    this.clock = clock;
    this.described = described;
    // No socket timeouts: a server that drips bytes defeats them. Each whole call has a limit.
    http =
        new OkHttpClient.Builder()
            .proxy(Proxy.NO_PROXY)
            .connectionSpecs(
                List.of(endpoint.isHttps() ? ConnectionSpec.MODERN_TLS : ConnectionSpec.CLEARTEXT))
            .followRedirects(false)
            .fastFallback(false)
            .readTimeout(Duration.ZERO)
            .writeTimeout(Duration.ZERO)
            .build();
    poll = request(endpoint, EVENTS);
    name = request(endpoint, NAME);
  }

  private static Request request(HttpUrl endpoint, String path) {
    return new Request.Builder()
        .url(requireNonNull(endpoint.resolve(path)))
        .header("Metadata", "true")
        .build();
  }

  /** A poll without a limit: the poller cancels it, which spares a timer thread its wake-ups. */
  Call newPoll() {
    return http.newCall(poll);
  }

  Document execute(Call call) throws IOException {
    Moment sent = clock.now();
    Reply reply = send(call);
    if (reply.body().equals(quietReply)) {
      return Document.quiet(clock);
    }
    Document document =
        Document.parse(reply.body().toByteArray(), reply.date(), clock.now().since(sent), clock);
    if (document.events().isEmpty() && document.unreadable() == 0) {
      quietReply = reply.body();
    }
    return document;
  }

  public String vmName() throws IOException {
    return instance().name();
  }

  public Instance instance() throws IOException {
    Call call = http.newCall(name);
    call.timeout().timeout(REQUEST_LIMIT.toMillis(), TimeUnit.MILLISECONDS);
    Instance instance = Instance.parse(send(call).body().toByteArray());
    described.accept(instance);
    return instance;
  }

  /**
   * Lets Azure start the event at once, on every VM that it names. A try that hangs is ended by the
   * next, since a timer would need a thread that the node may have no pid for.
   */
  public void acknowledge(String eventId) throws IOException {
    Call call = acknowledgement(eventId);
    Call earlier = acknowledgements.put(eventId, call);
    if (earlier != null) {
      earlier.cancel();
    }
    try {
      send(call);
    } finally {
      acknowledgements.remove(eventId, call);
    }
  }

  /** Loads the code now, when there is time. Nothing is sent. */
  public void prepareToAcknowledge() throws IOException {
    acknowledgement("").cancel();
  }

  private Call acknowledgement(String eventId) throws IOException {
    byte[] body =
        JsonCodec.EXACT.asBytes(Map.of("StartRequests", List.of(Map.of("EventId", eventId))));
    return http.newCall(
        poll.newBuilder()
            .post(RequestBody.create(body, MediaType.get("application/json")))
            .build());
  }

  private static Reply send(Call call) throws IOException {
    try (Response response = call.execute()) {
      if (response.body().source().request(LARGEST_REPLY + 1L)) {
        call.cancel();
        throw new IOException("the reply is over 1 MiB");
      }
      if (!response.isSuccessful()) {
        throw new IOException("HTTP status " + response.code());
      }
      return new Reply(
          response.body().byteString(), requireNonNullElse(response.header("Date"), ""));
    }
  }
}
