package lustreguard.admin.fleet.arm;

import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpMethod;
import com.azure.core.http.HttpResponse;
import com.azure.core.http.policy.ExponentialBackoff;
import com.azure.core.http.policy.HttpPipelinePolicy;
import com.azure.core.http.policy.RequestRetryCondition;
import com.azure.core.http.policy.RetryPolicy;
import com.azure.core.http.policy.RetryStrategy;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;
import lustreguard.text.Failure;
import lustreguard.text.Text;
import reactor.core.publisher.Mono;

/**
 * Says which calls the SDK's retry policy repeats. That policy does the waiting for Retry-After.
 */
final class Retries extends ExponentialBackoff {
  private static final int WHEN_THROTTLED = 8;
  private static final int WHEN_FAILING = 3;
  private static final Duration LIMIT = Duration.ofMinutes(10);

  private final boolean repeatable;
  private final Consumer<String> progress;

  private Retries(boolean repeatable, Duration firstPause, Consumer<String> progress) {
    super(WHEN_THROTTLED, firstPause, firstPause.multipliedBy(32));
    this.repeatable = repeatable;
    this.progress = progress;
  }

  /**
   * An eviction is sent again only after a 429. After any other failure it may have happened, and
   * the name may already belong to the node's replacement.
   */
  static HttpPipelinePolicy policy(Duration firstPause, Consumer<String> progress) {
    RetryPolicy reads = new RetryPolicy(new Retries(true, firstPause, progress));
    RetryPolicy evictions = new RetryPolicy(new Retries(false, firstPause, progress));
    return (call, next) ->
        (call.getHttpRequest().getHttpMethod() == HttpMethod.GET ? reads : evictions)
            .process(call, next)
            .timeout(LIMIT, Mono.error(Failure.of("no answer in " + Text.duration(LIMIT))));
  }

  @Override
  public boolean shouldRetryCondition(RequestRetryCondition condition) {
    HttpResponse response = condition.getResponse();
    if (response != null
        && response.getStatusCode() == RetryStrategy.HTTP_STATUS_TOO_MANY_REQUESTS) {
      progress.accept("Azure is throttling requests; waiting");
      String seconds = response.getHeaderValue(HttpHeaderName.RETRY_AFTER);
      return seconds == null
          || !seconds.matches("\\d{1,18}")
          || Long.parseLong(seconds) < LIMIT.toSeconds();
    }
    return repeatable
        && condition.getTryCount() < WHEN_FAILING
        && (response == null
            ? condition.getThrowable() instanceof IOException
            : shouldRetry(response));
  }
}
