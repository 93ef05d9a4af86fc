package lustreguard.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static lustreguard.testing.Fixtures.JSON;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** A metadata service that shares nothing with the product's simulator, and can misbehave. */
public final class FakeAzure implements AutoCloseable {
  public static final String VM = "hpc-k3x9_7";

  /** What to answer in place of the truth. Status 0 drops the connection, and -1 never answers. */
  public record Fault(int status, String body) {}

  /** An acknowledgement, and whether it was safe when it came. */
  public record Approval(long nanoTime, boolean safe) {}

  public final Queue<Fault> pollFaults = new ConcurrentLinkedQueue<>();
  public final Queue<Fault> approvalFaults = new ConcurrentLinkedQueue<>();
  public final Queue<Fault> nameFaults = new ConcurrentLinkedQueue<>();
  public final Map<String, Approval> approvals = new ConcurrentHashMap<>();
  public final Queue<String> everyApproval = new ConcurrentLinkedQueue<>();
  public final Map<String, Long> firstServed = new ConcurrentHashMap<>();

  private final Map<String, JsonNode> events = new ConcurrentHashMap<>();
  private final AtomicLong polls = new AtomicLong();
  private final ExecutorService workers = Executors.newCachedThreadPool();
  private final HttpServer server;

  FakeAzure(BooleanSupplier isSafe) {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext(
        "/metadata/instance/compute",
        exchange -> reply(exchange, nameFaults, () -> "{\"name\":\"" + VM + "\"}"));
    server.createContext(
        "/metadata/scheduledevents",
        exchange -> {
          Approval arrived = new Approval(System.nanoTime(), isSafe.getAsBoolean());
          JsonNode request =
              exchange.getRequestMethod().equals("POST")
                  ? JSON.readTree(exchange.getRequestBody())
                  : null;
          reply(
              exchange,
              request == null ? pollFaults : approvalFaults,
              () -> request == null ? document() : approve(request, arrived));
        });
    server.setExecutor(workers);
    server.start();
  }

  public String endpoint() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** Returns the id of an event for this VM, 30 s ahead. */
  public String publish(String type) {
    return publish(type, 30, List.of(VM));
  }

  public String publish(String type, int noticeSeconds, List<String> resources) {
    String id = UUID.randomUUID().toString().toUpperCase(Locale.ROOT);
    ObjectNode event =
        JSON.createObjectNode()
            .put("EventId", id)
            .put("EventType", type)
            .put("EventStatus", noticeSeconds > 0 ? "Scheduled" : "Started")
            .put(
                "NotBefore",
                noticeSeconds > 0
                    ? DateTimeFormatter.RFC_1123_DATE_TIME.format(
                        OffsetDateTime.now(ZoneOffset.UTC).plusSeconds(noticeSeconds))
                    : "");
    events.put(id, event.set("Resources", JSON.valueToTree(resources)));
    return id;
  }

  /** Changes which VMs a listed event names. */
  public void rename(String id, List<String> resources) {
    ObjectNode event = events.get(id).deepCopy();
    events.put(id, event.set("Resources", JSON.valueToTree(resources)));
  }

  public void withdraw(String id) {
    events.remove(id);
  }

  public long polls() {
    return polls.get();
  }

  /** Time as the agent knows it: long enough for it to have acted, had it meant to. */
  public void awaitPolls(int count) {
    long target = polls() + count;
    Await.until(() -> polls() >= target, () -> "the agent stopped polling");
  }

  private String document() {
    polls.incrementAndGet();
    Map<String, JsonNode> listed = Map.copyOf(events);
    String text =
        JSON.createObjectNode()
            .put("DocumentIncarnation", 1)
            .set("Events", JSON.createArrayNode().addAll(listed.values()))
            .toString();
    listed.keySet().forEach(id -> firstServed.putIfAbsent(id, System.nanoTime()));
    return text;
  }

  private String approve(JsonNode request, Approval approval) {
    for (String id : request.path("StartRequests").findValuesAsText("EventId")) {
      everyApproval.add(id);
      approvals.putIfAbsent(id, approval);
    }
    return "";
  }

  private static void reply(HttpExchange exchange, Queue<Fault> faults, Supplier<String> truth)
      throws IOException {
    Fault fault = faults.poll();
    if (fault != null && fault.status() < 0) {
      return;
    }
    try (exchange) {
      if (fault == null || fault.status() > 0) {
        byte[] body = (fault == null ? truth.get() : fault.body()).getBytes(UTF_8);
        exchange.sendResponseHeaders(
            fault == null ? 200 : fault.status(), body.length == 0 ? -1 : body.length);
        exchange.getResponseBody().write(body);
      }
    }
  }

  @Override
  public void close() {
    server.stop(0);
    workers.shutdown();
  }
}
