package lustreguard.mockazure;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import lustreguard.text.JsonCodec;

/** An HTTP status and its body. */
record Reply(int status, String contentType, String body) {
  static final Reply EMPTY = text("");

  static Reply text(String body) {
    return new Reply(200, "text/plain; charset=utf-8", body);
  }

  static Reply json(Map<String, ?> body) {
    try {
      return new Reply(200, "application/json; charset=utf-8", JsonCodec.COMPACT.asString(body));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Reply error(int status, String message) {
    Reply reply = json(Map.of("error", message));
    return new Reply(status, reply.contentType(), reply.body());
  }
}
