package lustreguard.admin.fleet.arm;

import com.azure.core.exception.HttpResponseException;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpResponse;
import com.azure.core.management.exception.ManagementError;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.function.UnaryOperator;
import lustreguard.text.Failure;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;

/** Turns what the SDK throws into one line that names the cause. */
final class Explanations {
  private final Target target;
  private final UnaryOperator<String> excerpt;

  Explanations(Target target, UnaryOperator<String> excerpt) {
    this.target = target;
    this.excerpt = excerpt;
  }

  /** The action reads as "list the scale sets"; the permission is the one that it needs. */
  Failure of(RuntimeException thrown, String action, String permission) {
    Throwable failure = Exceptions.unwrap(thrown);
    if (failure instanceof HttpResponseException refusal
        && refusal.getResponse() != null
        && refusal.getResponse().getStatusCode() >= 300) {
      return Failure.of(refusal(refusal, action, permission));
    }
    String reason =
        failure instanceof Failure
            ? Text.reason(failure)
            : "no usable reply from %s (%s)"
                .formatted(target.endpoint(), flaw(TokenPolicy.rootOf(failure)));
    return Failure.of("cannot " + action + ": " + reason);
  }

  /** The SDK trips over a part that is missing, and says so in Java's words. */
  private String flaw(Throwable root) {
    return root instanceof NullPointerException
        ? "it is empty or incomplete"
        : excerpt.apply(Text.reason(root).lines().findFirst().orElse(""));
  }

  private String refusal(HttpResponseException refusal, String action, String permission) {
    HttpResponse response = refusal.getResponse();
    int status = response.getStatusCode();
    ManagementError error = refusal.getValue() instanceof ManagementError value ? value : null;
    String code = error == null || error.getCode() == null ? "" : error.getCode();
    String words = words(status, code, error == null ? null : error.getMessage());
    if (code.equals("SubscriptionNotFound") || code.equals("InvalidSubscriptionId")) {
      return "subscription %s is unknown to %s: check `az account list` and --cloud"
          .formatted(target.subscription(), target.endpoint());
    }
    if (code.equals("ResourceGroupNotFound") && target.resourceGroup() != null) {
      return "subscription %s has no %s".formatted(target.subscription(), target.scope());
    }
    if (status == 401) {
      return "not signed in to this subscription: Azure refused the token (" + words + ")";
    }
    // Other codes come with a 403 too, such as a policy's, and no role would mend those.
    if (status == 403 && (code.isEmpty() || code.equals("AuthorizationFailed"))) {
      return "no permission to %s in %s: it takes a role with %s"
          .formatted(action, target.scope(), permission);
    }
    String pause = response.getHeaderValue(HttpHeaderName.RETRY_AFTER);
    if (status == 429) {
      return "cannot %s: Azure is throttling requests%s"
          .formatted(action, pause == null ? "" : " (Retry-After: " + excerpt.apply(pause) + ")");
    }
    return "cannot " + action + ": " + words;
  }

  /** Why a long-running operation ended badly, from the body of its last status. */
  String ofOperation(@Nullable String body, String otherwise) {
    ManagementError error = errorIn(body == null ? "" : body);
    return excerpt.apply(error == null ? otherwise : error.getCode() + ": " + error.getMessage());
  }

  static @Nullable ManagementError errorIn(String body) {
    try {
      JsonNode error = Listings.JSON.readTree(body).path("error");
      return error.isObject()
          ? new ManagementError(error.path("code").asText(), error.path("message").asText())
          : null;
    } catch (IOException notJson) {
      return null;
    }
  }

  private String words(int status, String code, @Nullable String message) {
    return excerpt.apply(
        ("HTTP " + status + " " + code).strip() + (message == null ? "" : ": " + message));
  }
}
