package lustreguard.admin.fleet.arm;

import static java.util.Objects.requireNonNullElse;

import com.azure.core.exception.HttpResponseException;
import com.azure.core.http.HttpResponse;
import com.azure.core.http.rest.Response;
import com.azure.core.http.rest.SimpleResponse;
import com.azure.core.management.polling.PollResult;
import com.azure.core.management.polling.PollerFactory;
import com.azure.core.management.serializer.SerializerFactory;
import com.azure.core.util.polling.AsyncPollResponse;
import com.azure.core.util.polling.LongRunningOperationStatus;
import com.azure.resourcemanager.compute.fluent.VirtualMachineScaleSetVMsClient;
import com.azure.resourcemanager.compute.fluent.VirtualMachinesClient;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import lustreguard.text.Failure;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The calls that take a VM away. */
public final class Evictions {
  private static final String STATUS_PERMISSION = "Microsoft.Compute/locations/operations/read";

  private final Connection connection;
  private final VirtualMachinesClient vms;
  private final VirtualMachineScaleSetVMsClient instances;
  private final Duration pollInterval;

  public Evictions(Connection connection, Duration pollInterval) {
    this.connection = connection;
    this.vms = connection.compute().getVirtualMachines();
    this.instances = connection.compute().getVirtualMachineScaleSetVMs();
    this.pollInterval = pollInterval;
  }

  /** A request that Azure has accepted, and may still be carrying out. */
  public interface Operation {
    /** Returns once it has succeeded. */
    void awaitEnd(Duration limit);
  }

  /** The unique ID of the VM that is at the address now. */
  public String vmIdAt(VmAddress at) {
    Mono<String> vmId =
        at.uniformSet() == null
            ? vms.getByResourceGroupAsync(at.resourceGroup(), at.key()).mapNotNull(vm -> vm.vmId())
            : instances
                .getAsync(at.resourceGroup(), at.uniformSet(), at.key())
                .mapNotNull(instance -> instance.vmId());
    return connection.await(vmId.defaultIfEmpty(""), "read the node again", at.permission("read"));
  }

  public Operation simulateEviction(VmAddress at) {
    Mono<Response<Void>> call =
        at.uniformSet() == null
            ? vms.simulateEvictionWithResponseAsync(at.resourceGroup(), at.key())
            : instances.simulateEvictionWithResponseAsync(
                at.resourceGroup(), at.uniformSet(), at.key());
    return start(call, "evict the node", at.permission("simulateEviction/action"));
  }

  /** Never a forced delete, which would skip the shutdown. */
  public Operation delete(VmAddress at) {
    Mono<Response<Flux<ByteBuffer>>> call =
        at.uniformSet() == null
            ? vms.deleteWithResponseAsync(at.resourceGroup(), at.key(), false)
            : instances.deleteWithResponseAsync(
                at.resourceGroup(), at.uniformSet(), at.key(), false);
    return start(call, "delete the node", at.permission("delete"));
  }

  private Operation start(Mono<? extends Response<?>> call, String action, String permission) {
    AtomicBoolean refused = new AtomicBoolean();
    Mono<Response<Flux<ByteBuffer>>> request =
        call.map(Evictions::withoutBody)
            .onErrorResume(HttpResponseException.class, Evictions::acceptedAfterAll)
            .doOnError(
                HttpResponseException.class,
                thrown -> refused.set(thrown.getResponse().getStatusCode() < 500));
    try {
      Response<Flux<ByteBuffer>> accepted = connection.await(request, action, permission);
      return limit -> follow(accepted, action, limit);
    } catch (Failure failure) {
      throw refused.get()
          ? failure
          : Failure.of(
              Text.reason(failure)
                  + "; Azure may have acted on it, so look at the node before you try again");
    }
  }

  private static Response<Flux<ByteBuffer>> withoutBody(Response<?> reply) {
    return new SimpleResponse<>(reply, Flux.empty());
  }

  /** The SDK takes any answer to simulateEviction but 204 for a refusal, even a 202. */
  private static Mono<Response<Flux<ByteBuffer>>> acceptedAfterAll(HttpResponseException thrown) {
    HttpResponse reply = thrown.getResponse();
    return reply.getStatusCode() / 100 == 2
        ? Mono.just(
            new SimpleResponse<>(
                reply.getRequest(), reply.getStatusCode(), reply.getHeaders(), Flux.empty()))
        : Mono.error(thrown);
  }

  private void follow(Response<Flux<ByteBuffer>> accepted, String action, Duration limit) {
    if (accepted.getStatusCode() != 202) {
      return;
    }
    Mono<AsyncPollResponse<PollResult<Void>, Void>> lastStatus =
        PollerFactory.<Void, Void>create(
                SerializerFactory.createDefaultManagementSerializerAdapter(),
                connection.compute().getHttpPipeline(),
                Void.class,
                Void.class,
                pollInterval,
                Mono.just(accepted))
            .last()
            .timeout(
                limit, Mono.error(Failure.of("it is still running after " + Text.duration(limit))));
    AsyncPollResponse<PollResult<Void>, Void> end =
        connection.await(lastStatus, "follow the accepted request to its end", STATUS_PERMISSION);
    if (end.getStatus().equals(LongRunningOperationStatus.SUCCESSFULLY_COMPLETED)) {
      return;
    }
    PollResult.Error error = end.getValue() == null ? null : end.getValue().getError();
    throw Failure.of(
        "Azure accepted the request to %s, but does not report success: %s"
            .formatted(action, reason(error)));
  }

  private String reason(PollResult.@Nullable Error error) {
    if (error == null) {
      return "the operation was cancelled";
    }
    if (error.getResponseStatusCode() == 403) {
      return "reading its status takes %s on the subscription".formatted(STATUS_PERMISSION);
    }
    return connection
        .explanations()
        .ofOperation(error.getResponseBody(), requireNonNullElse(error.getMessage(), "it failed"));
  }
}
