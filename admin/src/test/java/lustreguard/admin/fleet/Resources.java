package lustreguard.admin.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import java.util.UUID;

/** Synthetic resources, in the shapes of Resource Manager's API reference. */
final class Resources {
  static final String SUBSCRIPTION = "00000000-1111-2222-3333-444444444444";
  static final String COMPUTE = provider("rg", "Microsoft.Compute");

  private Resources() {}

  static String provider(String group, String name) {
    return "/subscriptions/" + SUBSCRIPTION + "/resourceGroups/" + group + "/providers/" + name;
  }

  static Map<String, String> arrayTags(String cluster, String array) {
    String path = "/sites/92xy4vgh/clusters/" + cluster;
    return Map.of(
        "ClusterName", cluster,
        "CycleCloudCluster", path,
        "CycleCloudNodeArray", path + "/nodearrays/" + array);
  }

  static Map<String, String> headTags(String cluster, String name) {
    return Map.of(
        "ClusterName", cluster,
        "CycleCloudCluster", "/sites/92xy4vgh/clusters/" + cluster,
        "Name", name);
  }

  static ObjectNode uniformSet(String name, Map<String, String> tags) {
    return uniformSet("rg", name, tags);
  }

  static ObjectNode uniformSet(String group, String name, Map<String, String> tags) {
    ObjectNode set =
        resource(provider(group, "Microsoft.Compute") + "/virtualMachineScaleSets", name, tags);
    properties(set).put("orchestrationMode", "Uniform").putObject("virtualMachineProfile");
    return set;
  }

  static ObjectNode flexibleSet(String name, Map<String, String> tags) {
    ObjectNode set = uniformSet(name, tags);
    properties(set).put("orchestrationMode", "Flexible");
    return set;
  }

  static ObjectNode withoutModel(ObjectNode set) {
    properties(set).remove("virtualMachineProfile");
    return set;
  }

  static ObjectNode instance(ObjectNode set, int number) {
    String name = set.path("name").asText();
    ObjectNode instance =
        resource(id(set) + "/virtualMachines", String.valueOf(number), Map.of())
            .put("name", name + "_" + number)
            .put("instanceId", String.valueOf(number));
    properties(instance).put("latestModelApplied", true);
    return machine(instance, name + "-host" + number);
  }

  static ObjectNode vm(String name, Map<String, String> tags) {
    return machine(resource(COMPUTE + "/virtualMachines", name, tags), name + "-host");
  }

  static ObjectNode member(ObjectNode set, String name, Map<String, String> tags) {
    ObjectNode vm = vm(name, tags);
    properties(vm).putObject("virtualMachineScaleSet").put("id", id(set));
    return vm;
  }

  static ObjectNode lustre(String group, String name, String mgsAddress, String health) {
    ObjectNode system =
        resource(provider(group, "Microsoft.StorageCache") + "/amlFilesystems", name, Map.of());
    properties(system).putObject("clientInfo").put("mgsAddress", mgsAddress);
    properties(system)
        .putObject("health")
        .put("state", health)
        .put("statusDescription", "about " + name);
    return system;
  }

  static ObjectNode spot(ObjectNode setOrVm) {
    profile(setOrVm).put("priority", "Spot");
    return setOrVm;
  }

  static ObjectNode notified(ObjectNode setOrVm) {
    notification(setOrVm).put("enable", true).put("notBeforeTimeout", "PT10M");
    return setOrVm;
  }

  static ObjectNode notification(ObjectNode setOrVm) {
    return profile(setOrVm).withObject("/scheduledEventsProfile/terminateNotificationProfile");
  }

  static ObjectNode forced(ObjectNode set) {
    properties(set).putObject("scaleInPolicy").put("forceDeletion", true);
    return set;
  }

  /** Each option is Delete or Detach. */
  static ObjectNode withDisks(ObjectNode vm, String osDisk, String dataDisk) {
    ObjectNode disks = properties(vm).putObject("storageProfile");
    disks.putObject("osDisk").put("createOption", "FromImage").put("deleteOption", osDisk);
    disks
        .putArray("dataDisks")
        .addObject()
        .put("lun", 0)
        .put("createOption", "Empty")
        .put("deleteOption", dataDisk);
    return vm;
  }

  static ObjectNode behind(ObjectNode instance) {
    properties(instance).put("latestModelApplied", false);
    return instance;
  }

  static ObjectNode deleting(ObjectNode vm) {
    properties(vm).put("provisioningState", "Deleting");
    return vm;
  }

  static ObjectNode named(ObjectNode vm, String hostName) {
    properties(vm).withObject("/osProfile").put("computerName", hostName);
    return vm;
  }

  static String id(ObjectNode resource) {
    return resource.path("id").asText();
  }

  static ObjectNode properties(ObjectNode resource) {
    return resource.withObject("/properties");
  }

  private static ObjectNode profile(ObjectNode setOrVm) {
    return properties(setOrVm).has("orchestrationMode")
        ? properties(setOrVm).withObject("/virtualMachineProfile")
        : properties(setOrVm);
  }

  private static ObjectNode machine(ObjectNode vm, String hostName) {
    properties(vm).put("vmId", UUID.nameUUIDFromBytes(id(vm).getBytes(UTF_8)).toString());
    return named(vm, hostName);
  }

  private static ObjectNode resource(String collection, String name, Map<String, String> tags) {
    ObjectNode resource =
        JsonNodeFactory.instance
            .objectNode()
            .put("id", collection + "/" + name)
            .put("name", name)
            .put("location", "eastus");
    tags.forEach((key, value) -> resource.withObject("/tags").put(key, value));
    properties(resource).put("provisioningState", "Succeeded");
    return resource;
  }
}
