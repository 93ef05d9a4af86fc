package lustreguard.admin.fleet.inventory;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;

/** An Azure Managed Lustre file system. One that is still being created has no address. */
public record LustreFileSystem(
    String name,
    String resourceGroup,
    @Nullable String mgsAddress,
    @Nullable String health,
    @Nullable String healthDetail,
    @Nullable String provisioningState) {

  static LustreFileSystem from(JsonNode resource) {
    return new LustreFileSystem(
        resource.path("name").asText(),
        ResourceIds.group(resource.path("id").asText()),
        resource.at("/properties/clientInfo/mgsAddress").textValue(),
        resource.at("/properties/health/state").textValue(),
        resource.at("/properties/health/statusDescription").textValue(),
        resource.at("/properties/provisioningState").textValue());
  }
}
