package lustreguard.admin.fleet;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import mockwebserver3.Dispatcher;
import mockwebserver3.MockResponse;
import mockwebserver3.MockWebServer;
import mockwebserver3.RecordedRequest;
import okhttp3.HttpUrl;

/**
 * Resource Manager on loopback: lists in pages, single resources, and scripted exceptions. It
 * refuses whatever {@link ArmSpecification} lacks.
 */
final class FakeArm implements AutoCloseable {
  static final String SCALE_SETS = "GET .*/virtualMachineScaleSets";
  static final String VMS = "GET .*/Microsoft.Compute/virtualMachines";
  static final String LUSTRE = "GET .*/amlFilesystems";
  static final String CHANGE = "(POST|DELETE|PUT|PATCH) .*";

  record Call(String method, HttpUrl url, String authorization, long nanos) {
    /** "GET /subscriptions/...", which is what the patterns match. */
    String line() {
      return method + " " + url.encodedPath();
    }
  }

  private record Rule(String pattern, Supplier<MockResponse.Builder> reply) {}

  private final MockWebServer server = new MockWebServer();
  private final Map<String, String> byId = new ConcurrentHashMap<>();
  private final Map<String, List<String>> lists = new ConcurrentHashMap<>();
  private final List<Rule> rules = new CopyOnWriteArrayList<>();
  private final Queue<Call> calls = new ConcurrentLinkedQueue<>();
  private final AtomicInteger inFlight = new AtomicInteger();
  private final AtomicInteger mostInFlight = new AtomicInteger();
  volatile int pageSize = 50;
  volatile Duration latency = Duration.ZERO;

  FakeArm() {
    server.setDispatcher(
        new Dispatcher() {
          @Override
          public MockResponse dispatch(RecordedRequest request) throws InterruptedException {
            return answer(request);
          }
        });
    try {
      server.start(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  String url() {
    return "http://127.0.0.1:" + server.getPort();
  }

  /** Each is listed in its resource group and in the subscription. */
  void add(ObjectNode... resources) {
    for (ObjectNode resource : resources) {
      ArmSpecification.checkShape(resource);
      String id = Resources.id(resource);
      String json = resource.toString();
      String inGroup = id.substring(0, id.lastIndexOf('/'));
      byId.put(id, json);
      for (String list : List.of(inGroup, inGroup.replaceFirst("/resourceGroups/[^/]+", ""))) {
        lists.computeIfAbsent(list, key -> new ArrayList<>()).add(json);
      }
      // A flexible set lists its members too, but by ID alone: see "List scale sets VM API changes"
      // on Microsoft's page about orchestration modes.
      String set = resource.at("/properties/virtualMachineScaleSet/id").textValue();
      if (set != null) {
        lists
            .computeIfAbsent(set + "/virtualMachines", key -> new ArrayList<>())
            .add(resource.deepCopy().retain("id", "name", "location").toString());
      }
    }
  }

  /** Adds a uniform set and its instances, numbered from 0. */
  ObjectNode add(ObjectNode set, int instances) {
    add(set);
    for (int number = 0; number < instances; number++) {
      add(Resources.instance(set, number));
    }
    return set;
  }

  void always(String pattern, MockResponse.Builder reply) {
    on(pattern, () -> reply);
  }

  /** Gives these replies, one a call, and then the usual ones. */
  void first(String pattern, MockResponse.Builder... replies) {
    on(pattern, new ConcurrentLinkedQueue<>(List.of(replies))::poll);
  }

  /** A null reply stands for the usual one. */
  void on(String pattern, Supplier<MockResponse.Builder> reply) {
    rules.add(new Rule(pattern, reply));
  }

  List<Call> calls(String pattern) {
    return calls.stream().filter(call -> call.line().matches(pattern)).toList();
  }

  List<String> changes() {
    return calls(CHANGE).stream().map(Call::line).toList();
  }

  int mostInFlight() {
    return mostInFlight.get();
  }

  private MockResponse answer(RecordedRequest request) throws InterruptedException {
    Call call =
        new Call(
            request.getMethod(),
            request.getUrl(),
            request.getHeaders().get("Authorization"),
            System.nanoTime());
    calls.add(call);
    mostInFlight.accumulateAndGet(inFlight.incrementAndGet(), Math::max);
    try {
      Thread.sleep(latency.toMillis());
      for (Rule rule : rules) {
        MockResponse.Builder reply = call.line().matches(rule.pattern) ? rule.reply.get() : null;
        if (reply != null) {
          return reply.build();
        }
      }
      return usualReply(call).build();
    } finally {
      inFlight.decrementAndGet();
    }
  }

  private MockResponse.Builder usualReply(Call call) {
    String path = call.url.encodedPath();
    if (!("Bearer " + Operator.TOKEN).equals(call.authorization)) {
      return Replies.error(401, "AuthenticationFailed", "The 'Authorization' header is missing.");
    }
    Optional<String> objection =
        ArmSpecification.operation(call.line())
            .map(operation -> operation.objection(call.url))
            .orElse(Optional.of("InvalidResourceType"));
    if (objection.isPresent()) {
      return Replies.error(400, objection.get(), "The specification has no such request.");
    }
    if (path.contains("/operations/")) {
      return Replies.status(200);
    }
    if (call.line().matches("GET .*/(virtualMachines|virtualMachineScaleSets|amlFilesystems)")) {
      return page(call.url, lists.getOrDefault(path, List.of()));
    }
    String resource = byId.get(path.replaceFirst("/simulateEviction$", ""));
    if (resource == null) {
      return Replies.error(404, "NotFound", "The entity was not found.");
    }
    return switch (call.method) {
      case "POST" -> Replies.status(204);
      case "DELETE" -> Replies.status(202).setHeader("Location", operationUrl(call));
      default -> Replies.json(200, resource);
    };
  }

  private String operationUrl(Call call) {
    return "%s/subscriptions/%s/providers/Microsoft.Compute/locations/eastus/operations/1?api-version=%s"
        .formatted(url(), Resources.SUBSCRIPTION, call.url.queryParameter("api-version"));
  }

  private MockResponse.Builder page(HttpUrl url, List<String> all) {
    int from = Integer.parseInt(requireNonNullElse(url.queryParameter("$skiptoken"), "0"));
    int to = Math.min(all.size(), from + pageSize);
    String next =
        "%s%s?api-version=%s&$skiptoken=%d"
            .formatted(url(), url.encodedPath(), url.queryParameter("api-version"), to);
    return Replies.json(
        200,
        "{\"value\":["
            + String.join(",", all.subList(from, to))
            + (to < all.size() ? "],\"nextLink\":\"" + next + "\"}" : "]}"));
  }

  @Override
  public void close() {
    server.close();
  }
}
