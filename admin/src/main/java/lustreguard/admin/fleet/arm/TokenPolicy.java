package lustreguard.admin.fleet.arm;

import com.azure.core.credential.AccessToken;
import com.azure.core.credential.SimpleTokenCache;
import com.azure.core.credential.TokenCredential;
import com.azure.core.credential.TokenRequestContext;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpPipelineCallContext;
import com.azure.core.http.HttpPipelineNextPolicy;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.HttpResponse;
import com.azure.core.http.policy.HttpPipelinePolicy;
import com.azure.identity.CredentialUnavailableException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import lustreguard.text.Failure;
import lustreguard.text.Text;
import reactor.core.publisher.Mono;

/**
 * Keeps the token: adds it to requests for the endpoint, and stops all others. The SDK's own policy
 * gives it to any https address that a reply names as the next page or the operation's status.
 */
final class TokenPolicy implements HttpPipelinePolicy {
  private static final Duration SIGN_IN_LIMIT = Duration.ofMinutes(2);
  private static final String JSON_WEB_TOKEN = "eyJ[\\w.-]{8,}";
  private static final String HIDDEN = "[token]";

  private final Target target;
  private final SimpleTokenCache cache;
  private final Set<String> issued = ConcurrentHashMap.newKeySet();

  TokenPolicy(Target target, TokenCredential credential) {
    this.target = target;
    TokenRequestContext request = new TokenRequestContext().addScopes(target.cloud().tokenScope());
    this.cache = new SimpleTokenCache(() -> fetch(credential, request));
  }

  private Mono<AccessToken> fetch(TokenCredential credential, TokenRequestContext request) {
    return Mono.defer(() -> credential.getToken(request))
        .timeout(SIGN_IN_LIMIT, Mono.error(Failure.of("no answer")))
        .doOnNext(token -> issued.add(token.getToken()))
        .onErrorMap(this::notSignedIn);
  }

  private Failure notSignedIn(Throwable failure) {
    if (failure instanceof CredentialUnavailableException) {
      return Failure.of("not signed in to Azure: " + target.signIn().advice());
    }
    return Failure.of("could not sign in to Azure: " + excerpt(Text.reason(rootOf(failure))));
  }

  static Throwable rootOf(Throwable failure) {
    return failure.getCause() == null ? failure : rootOf(failure.getCause());
  }

  /** Gets the first token, so that a failure is met once and not by every concurrent call. */
  void signIn() {
    cache.getToken().block();
  }

  /** A server's or a tool's words on one short line, less any token that they repeat. */
  String excerpt(String text) {
    String safe = text;
    for (String token : issued) {
      safe = safe.replace(token, HIDDEN);
    }
    return Text.shorten(
        safe.replaceAll(JSON_WEB_TOKEN, HIDDEN).strip().replaceAll("\\s+", " "), 400);
  }

  @Override
  public Mono<HttpResponse> process(HttpPipelineCallContext call, HttpPipelineNextPolicy next) {
    HttpRequest request = call.getHttpRequest();
    if (!target.endpoint().serves(request.getUrl())) {
      String elsewhere = request.getUrl().getProtocol() + "://" + request.getUrl().getAuthority();
      return Mono.error(
          Failure.of(
              "the reply leads to %s, and the token goes only to %s"
                  .formatted(excerpt(elsewhere), target.endpoint())));
    }
    return cache
        .getToken()
        .flatMap(
            token -> {
              request.setHeader(HttpHeaderName.AUTHORIZATION, "Bearer " + token.getToken());
              return next.process();
            });
  }
}
