package lustreguard.mockazure;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.jr.ob.JSON;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.DateTimeException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import lustreguard.journal.Log;
import lustreguard.linux.TcpPeers;
import lustreguard.text.JsonCodec;
import lustreguard.text.Text;
import lustreguard.time.Clock;
import lustreguard.time.Moment;
import okhttp3.HttpUrl;

/** Serves the metadata service on loopback, and takes orders to raise and cancel events. */
public final class Simulator implements AutoCloseable {
  static final String CONTROL = "/simulator/events";

  private static final int REQUESTS_A_SECOND = 5;
  private static final int LARGEST_BODY = 64 * 1024;

  /**
   * How it behaves.
   *
   * @param port 0 for any that is free
   * @param startedFor how long a started event stays listed
   * @param throttle whether to answer 429 above Azure's rate
   */
  public record Options(int port, String vmName, Duration startedFor, boolean throttle) {}

  private final HttpServer server;
  private final ExecutorService workers = Executors.newCachedThreadPool();
  private final Schedule schedule;
  private final MetadataService service;
  private final boolean throttle;
  private final Clock clock;
  private final Deque<Moment> recentRequests = new ArrayDeque<>();
  private final AtomicLong polls = new AtomicLong();

  /** The listener hears each approved id before the reply goes out. */
  public Simulator(Options options, Consumer<String> onApproval, Clock clock, Log log)
      throws IOException {
    this.clock = clock;
    // Otherwise each reply waits 40 ms for the acknowledgement of its headers.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    throttle = options.throttle();
    schedule = new Schedule(options.vmName(), options.startedFor(), clock::wallTime, log);
    service = new MetadataService(schedule, options.vmName(), onApproval, polls::incrementAndGet);
    server =
        HttpServer.create(
            new InetSocketAddress(
                InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), options.port()),
            0);
    server.createContext("/", this::handle);
    server.setExecutor(workers);
    server.start();
  }

  public static String endpoint(int port) {
    return "http://127.0.0.1:" + port;
  }

  public String endpoint() {
    return endpoint(server.getAddress().getPort());
  }

  /** Returns the event's id. */
  public String raise(Notice notice) {
    return schedule.raise(notice);
  }

  public long polls() {
    return polls.get();
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Reply reply = answer(exchange, exchange.getRequestBody().readNBytes(LARGEST_BODY));
      byte[] body = reply.body().getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", reply.contentType());
      exchange.sendResponseHeaders(reply.status(), body.length == 0 ? -1 : body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private Reply answer(HttpExchange exchange, byte[] body) throws IOException {
    HttpUrl url = HttpUrl.get(endpoint()).resolve(exchange.getRequestURI().toString());
    if (url == null) {
      return Reply.error(400, "the path cannot be read");
    }
    if (url.encodedPath().equals(CONTROL) && exchange.getRequestMethod().equals("POST")) {
      // An event ends everybody's jobs.
      return TcpPeers.isRootOrSelf(exchange.getRemoteAddress(), exchange.getLocalAddress())
          ? obey(body)
          : Reply.error(403, "only root and the user who started it may raise or cancel an event");
    }
    return isOverTheLimit()
        ? Reply.error(429, "more than " + REQUESTS_A_SECOND + " requests a second")
        : service.answer(exchange.getRequestMethod(), url, exchange.getRequestHeaders(), body);
  }

  private Reply obey(byte[] body) {
    try {
      RemoteOrder order =
          JsonCodec.EXACT
              .with(JSON.Feature.ACCEPT_CASE_INSENSITIVE_PROPERTIES)
              .beanFrom(RemoteOrder.class, body);
      if (order.cancel() == null) {
        return Reply.text(raise(order.notice()));
      }
      return schedule.cancel(order.cancel())
          ? Reply.EMPTY
          : Reply.error(404, "no such event is waiting to start");
    } catch (IOException | IllegalArgumentException | ArithmeticException | DateTimeException e) {
      return Reply.error(400, Text.reason(e));
    }
  }

  private synchronized boolean isOverTheLimit() {
    recentRequests.removeIf(moment -> clock.now().since(moment).toSeconds() >= 1);
    return throttle
        && (recentRequests.size() >= REQUESTS_A_SECOND || !recentRequests.add(clock.now()));
  }

  @Override
  public void close() {
    server.stop(0);
    workers.shutdown();
  }
}
