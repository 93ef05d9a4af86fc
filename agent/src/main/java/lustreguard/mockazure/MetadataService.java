package lustreguard.mockazure;

import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.Headers;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import lustreguard.events.Instance;
import lustreguard.linux.Mount;
import lustreguard.text.JsonCodec;
import okhttp3.HttpUrl;

/** The service's rules for headers, versions and paths. */
record MetadataService(
    Schedule schedule, String vmName, Consumer<String> onApproval, Runnable onPoll) {
  private static final String EVENTS = "/metadata/scheduledevents";
  private static final String INSTANCE = "/metadata/instance";
  private static final List<String> EVENT_VERSIONS =
      List.of(
          "2017-03-01",
          "2017-08-01",
          "2017-11-01",
          "2019-01-01",
          "2019-04-01",
          "2019-08-01",
          "2020-07-01",
          "2024-07-09");

  Reply answer(String method, HttpUrl url, Headers headers, byte[] body) {
    String path = url.encodedPath().replaceFirst("/$", "");
    String version = requireNonNullElse(url.queryParameter("api-version"), "");
    boolean headerIsOptional = path.equals(EVENTS) && version.equals(EVENT_VERSIONS.get(0));
    if (!"true".equalsIgnoreCase(headers.getFirst("Metadata")) && !headerIsOptional) {
      return Reply.error(400, "the header Metadata: true is required");
    }
    if (headers.containsKey("X-Forwarded-For")) {
      return Reply.error(400, "a request may not come through a proxy");
    }
    if (url.querySize() != url.queryParameterNames().size()) {
      return Reply.error(400, "a query parameter is repeated");
    }
    if (path.equals(EVENTS)) {
      return EVENT_VERSIONS.contains(version)
          ? events(method, version, body)
          : Reply.error(400, "api-version must be one of " + String.join(", ", EVENT_VERSIONS));
    }
    if (!Mount.isWithin(path, INSTANCE)) {
      return Reply.error(404, "not found");
    }
    if (!version.matches("20[0-9]{2}-[0-9]{2}-[0-9]{2}")) {
      return Reply.error(400, "api-version is missing, or is not a date");
    }
    return method.equals("GET")
        ? instance(path.substring(INSTANCE.length()), url)
        : Reply.error(405, "only GET is allowed");
  }

  private Reply events(String method, String version, byte[] body) {
    if (method.equals("GET")) {
      onPoll.run();
      return Reply.json(schedule.document(version));
    }
    if (!method.equals("POST")) {
      return Reply.error(405, "only GET and POST are allowed");
    }
    List<String> ids;
    try {
      ids =
          JsonCodec.EXACT.anyFrom(body) instanceof Map<?, ?> approval
                  && approval.get("StartRequests") instanceof List<?> requests
              ? requests.stream()
                  .map(
                      request ->
                          request instanceof Map<?, ?> fields
                              ? String.valueOf(fields.get("EventId"))
                              : "")
                  .toList()
              : List.of();
    } catch (IOException e) {
      return Reply.error(400, "the body is not JSON");
    }
    if (ids.isEmpty() || !schedule.approve(ids)) {
      return Reply.error(400, "StartRequests must list known values of EventId");
    }
    ids.forEach(onApproval);
    return Reply.EMPTY;
  }

  private Reply instance(String pointer, HttpUrl url) {
    Map<String, String> compute = new TreeMap<>();
    compute.put("azEnvironment", "AzurePublicCloud");
    compute.put("evictionPolicy", "Delete");
    compute.put("name", vmName);
    compute.put("priority", "Spot");
    compute.put("tags", Instance.SIMULATED_TAG + ":true");
    compute.put("vmScaleSetName", vmName.substring(0, Math.max(0, vmName.lastIndexOf('_'))));
    if (pointer.isEmpty() || pointer.equals("/compute")) {
      return pointer.isEmpty() ? Reply.json(Map.of("compute", compute)) : Reply.json(compute);
    }
    String found = compute.get(pointer.replaceFirst("^/compute/", ""));
    if (found == null) {
      return Reply.error(404, "not found");
    }
    return "text".equals(url.queryParameter("format"))
        ? Reply.text(found)
        : Reply.error(400, "a single value needs format=text");
  }
}
