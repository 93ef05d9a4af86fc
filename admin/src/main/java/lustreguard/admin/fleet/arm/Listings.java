package lustreguard.admin.fleet.arm;

import com.azure.core.http.HttpMethod;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.HttpResponse;
import com.azure.core.http.rest.PagedFlux;
import com.azure.core.http.rest.PagedResponse;
import com.azure.core.http.rest.PagedResponseBase;
import com.azure.core.management.Resource;
import com.azure.core.management.exception.ManagementError;
import com.azure.core.management.exception.ManagementException;
import com.azure.resourcemanager.compute.fluent.models.VirtualMachineInner;
import com.azure.resourcemanager.compute.fluent.models.VirtualMachineScaleSetInner;
import com.azure.resourcemanager.compute.fluent.models.VirtualMachineScaleSetVMInner;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import lustreguard.text.Failure;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The lists that Resource Manager keeps, each read to its last page. */
public final class Listings {
  static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private static final String LUSTRE = "Microsoft.StorageCache/amlFilesystems";
  private static final String LUSTRE_API_VERSION = "2024-03-01";

  /** How a subscription or a cloud says that it has never had Managed Lustre. */
  private static final Set<String> NO_SUCH_PROVIDER =
      Set.of("MissingSubscriptionRegistration", "InvalidResourceNamespace", "InvalidResourceType");

  private final Connection connection;

  public Listings(Connection connection) {
    this.connection = connection;
  }

  public List<VirtualMachineScaleSetInner> scaleSets() {
    var client = connection.compute().getVirtualMachineScaleSets();
    String group = connection.target().resourceGroup();
    return resources(
        group == null ? client.listAsync() : client.listByResourceGroupAsync(group),
        "list the scale sets",
        "Microsoft.Compute/virtualMachineScaleSets/read");
  }

  /** Single VMs and the members of flexible scale sets. */
  public List<VirtualMachineInner> virtualMachines() {
    var client = connection.compute().getVirtualMachines();
    String group = connection.target().resourceGroup();
    return resources(
        group == null ? client.listAsync() : client.listByResourceGroupAsync(group),
        "list the VMs",
        VmAddress.VM + "/read");
  }

  /** The instances of a uniform scale set. */
  public List<VirtualMachineScaleSetVMInner> instances(String group, String scaleSet) {
    return resources(
        connection.compute().getVirtualMachineScaleSetVMs().listAsync(group, scaleSet),
        "list the instances of " + scaleSet,
        VmAddress.INSTANCE + "/read");
  }

  /** As JSON, because azure-resourcemanager has no client for them. */
  public List<JsonNode> lustreFileSystems() {
    Target target = connection.target();
    HttpUrl.Builder url = target.endpoint().url().newBuilder();
    url.addPathSegment("subscriptions").addPathSegment(target.subscription());
    if (target.resourceGroup() != null) {
      url.addPathSegment("resourceGroups").addPathSegment(target.resourceGroup());
    }
    url.addPathSegments("providers/" + LUSTRE).addQueryParameter("api-version", LUSTRE_API_VERSION);
    return connection.await(
        items(new PagedFlux<>(() -> page(url.toString()), this::page))
            .doOnNext(
                system ->
                    requireIdentity(system.path("name").textValue(), system.path("id").textValue()))
            .onErrorComplete(Listings::lacksProvider)
            .collectList(),
        "list the Managed Lustre file systems",
        LUSTRE + "/read");
  }

  private static boolean lacksProvider(Throwable failure) {
    return failure instanceof ManagementException refusal
        && refusal.getValue() != null
        && NO_SUCH_PROVIDER.contains(refusal.getValue().getCode());
  }

  private Mono<PagedResponse<JsonNode>> page(String url) {
    return connection
        .compute()
        .getHttpPipeline()
        .send(new HttpRequest(HttpMethod.GET, url))
        .flatMap(
            reply -> reply.getBodyAsString().defaultIfEmpty("").map(body -> page(reply, body)));
  }

  private static PagedResponse<JsonNode> page(HttpResponse reply, String body) {
    if (reply.getStatusCode() != 200) {
      ManagementError error = Explanations.errorIn(body);
      throw new ManagementException("HTTP " + reply.getStatusCode(), reply, error);
    }
    try {
      JsonNode page = JSON.readTree(body);
      // This API may leave out an empty list.
      if (!page.isObject() || (page.hasNonNull("value") && !page.path("value").isArray())) {
        throw Failure.of("the reply holds no list");
      }
      return new PagedResponseBase<Void, JsonNode>(
          reply.getRequest(),
          reply.getStatusCode(),
          reply.getHeaders(),
          page.path("value").valueStream().toList(),
          page.path("nextLink").textValue(),
          null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private <T extends Resource> List<T> resources(
      PagedFlux<T> pages, String action, String permission) {
    return connection.await(
        items(pages)
            .doOnNext(resource -> requireIdentity(resource.name(), resource.id()))
            // A list that changes while it is read can repeat an entry on the next page.
            .distinct(Resource::id)
            .collectList(),
        action,
        permission);
  }

  private static void requireIdentity(@Nullable String name, @Nullable String id) {
    if (name == null || id == null) {
      throw Failure.of("the reply holds an entry with no name or ID");
    }
  }

  private static <T> Flux<T> items(PagedFlux<T> pages) {
    Set<String> followed = new HashSet<>();
    return pages
        .byPage()
        .doOnNext(
            page -> {
              String next = page.getContinuationToken();
              if (next != null && !followed.add(next)) {
                throw Failure.of("the pages of the reply lead in a circle");
              }
            })
        .concatMapIterable(PagedResponse::getElements);
  }
}
