package lustreguard.admin.fleet;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import mockwebserver3.MockResponse;
import mockwebserver3.SocketEffect;

/** What Resource Manager answers. */
final class Replies {
  private Replies() {}

  static MockResponse.Builder status(int code) {
    return new MockResponse.Builder().code(code);
  }

  static MockResponse.Builder json(int code, String body) {
    return status(code).setHeader("Content-Type", "application/json; charset=utf-8").body(body);
  }

  static MockResponse.Builder error(int status, String code, String message) {
    ObjectNode body = JsonNodeFactory.instance.objectNode();
    body.putObject("error").put("code", code).put("message", message);
    return json(status, body.toString());
  }

  static MockResponse.Builder forbidden() {
    return error(403, "AuthorizationFailed", "The client does not have authorization.");
  }

  static MockResponse.Builder throttled(String retryAfter) {
    return error(429, "TooManyRequests", "Slow down.").setHeader("Retry-After", retryAfter);
  }

  static MockResponse.Builder emptyPage(String nextLink) {
    return json(200, "{\"value\": [], \"nextLink\": \"" + nextLink + "\"}");
  }

  static MockResponse.Builder operation(String status) {
    return json(200, "{\"status\": \"" + status + "\"}");
  }

  /** The request is read, and the connection closed without an answer. */
  static MockResponse.Builder hangUp() {
    return new MockResponse.Builder().onResponseStart(SocketEffect.ShutdownConnection.INSTANCE);
  }
}
