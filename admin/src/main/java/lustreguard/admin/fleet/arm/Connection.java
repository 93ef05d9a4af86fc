package lustreguard.admin.fleet.arm;

import static java.util.Objects.requireNonNull;

import com.azure.core.credential.TokenCredential;
import com.azure.core.http.HttpClient;
import com.azure.core.http.HttpPipeline;
import com.azure.core.http.HttpPipelineBuilder;
import com.azure.core.http.okhttp.OkHttpAsyncHttpClientBuilder;
import com.azure.core.http.policy.RequestIdPolicy;
import com.azure.core.http.policy.UserAgentPolicy;
import com.azure.resourcemanager.compute.fluent.ComputeManagementClient;
import com.azure.resourcemanager.compute.implementation.ComputeManagementClientBuilder;
import java.io.IOException;
import java.net.Proxy;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import lustreguard.record.Version;
import okhttp3.ConnectionPool;
import okhttp3.Dispatcher;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;
import okhttp3.Response;
import reactor.core.publisher.Mono;

/** A signed-in SDK client for one subscription. */
public final class Connection implements AutoCloseable {
  /** The most requests in flight at once. */
  public static final int CONCURRENCY = 16;

  private static final Duration CALL_LIMIT = Duration.ofMinutes(2);

  private final Target target;
  private final OkHttpClient http;
  private final ComputeManagementClient compute;
  private final Explanations explanations;

  public Connection(
      Target target, TokenCredential credential, Pace pace, Consumer<String> progress) {
    this.target = target;
    TokenPolicy token = new TokenPolicy(target, credential);
    progress.accept("Signing in");
    token.signIn();
    this.explanations = new Explanations(target, token::excerpt);
    this.http = okHttp(target.endpoint());
    HttpPipeline pipeline =
        new HttpPipelineBuilder()
            .httpClient(sdkClient(http))
            .policies(
                new UserAgentPolicy("lustre-guard/" + Version.current()),
                new RequestIdPolicy(),
                Retries.policy(pace.firstRetry(), progress),
                token)
            .build();
    // ComputeManager would build the network, storage and authorization clients too, at every
    // start.
    this.compute =
        new ComputeManagementClientBuilder()
            .pipeline(pipeline)
            .endpoint(target.endpoint().toString())
            .subscriptionId(target.subscription())
            .buildClient();
  }

  private static OkHttpClient okHttp(Endpoint endpoint) {
    Dispatcher dispatcher = new Dispatcher();
    dispatcher.setMaxRequestsPerHost(CONCURRENCY);
    return new OkHttpClient.Builder()
        .dispatcher(dispatcher)
        // One for each worker, and none kept so long that a firewall may have dropped it.
        .connectionPool(new ConnectionPool(CONCURRENCY, 1, TimeUnit.MINUTES))
        // OkHttp would repeat an eviction too. Retries decides.
        .retryOnConnectionFailure(false)
        .addNetworkInterceptor(Connection::withoutInvitationToRepeat)
        // A proxy would read the token in a plain http request.
        .proxy(endpoint.isLoopback() ? Proxy.NO_PROXY : null)
        .build();
  }

  /** Whatever it is told, OkHttp repeats any request after a 503 with "Retry-After: 0". */
  private static Response withoutInvitationToRepeat(Interceptor.Chain chain) throws IOException {
    Response reply = chain.proceed(chain.request());
    return reply.code() == 503 && !chain.request().method().equals("GET")
        ? reply.newBuilder().removeHeader("Retry-After").build()
        : reply;
  }

  private static HttpClient sdkClient(OkHttpClient http) {
    return new OkHttpAsyncHttpClientBuilder(http)
        .callTimeout(CALL_LIMIT)
        .followRedirects(false)
        .build();
  }

  public Target target() {
    return target;
  }

  ComputeManagementClient compute() {
    return compute;
  }

  Explanations explanations() {
    return explanations;
  }

  /** Waits for a call, and turns whatever goes wrong into a Failure of one line. */
  <T> T await(Mono<T> call, String action, String permission) {
    try {
      return requireNonNull(call.block(), "the reply is empty");
    } catch (RuntimeException e) {
      throw explanations.of(e, action, permission);
    }
  }

  @Override
  public void close() {
    http.dispatcher().cancelAll();
    http.dispatcher().executorService().shutdown();
    http.connectionPool().evictAll();
  }
}
