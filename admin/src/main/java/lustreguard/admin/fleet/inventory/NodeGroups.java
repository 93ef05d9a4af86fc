package lustreguard.admin.fleet.inventory;

import static java.util.Objects.requireNonNullElse;

import com.azure.core.management.SubResource;
import com.azure.resourcemanager.compute.fluent.models.VirtualMachineInner;
import com.azure.resourcemanager.compute.fluent.models.VirtualMachineScaleSetInner;
import com.azure.resourcemanager.compute.fluent.models.VirtualMachineScaleSetVMInner;
import com.azure.resourcemanager.compute.models.OSProfile;
import com.azure.resourcemanager.compute.models.StorageProfile;
import com.azure.resourcemanager.compute.models.VirtualMachinePriorityTypes;
import com.azure.resourcemanager.compute.models.VirtualMachineScaleSetVMProfile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import lustreguard.admin.fleet.arm.VmAddress;
import lustreguard.admin.fleet.inventory.NodeGroup.Deletion;
import lustreguard.admin.fleet.inventory.NodeGroup.Kind;
import lustreguard.admin.fleet.inventory.NodeGroup.Model;
import lustreguard.events.Instance;
import org.jspecify.annotations.Nullable;

/** Makes node groups of the SDK's models, in which any part may be missing. */
final class NodeGroups {
  private NodeGroups() {}

  /** The mode is optional in a reply, and only a flexible set can do without a model. */
  static boolean isFlexible(VirtualMachineScaleSetInner set) {
    return set.orchestrationMode() == null
        ? set.virtualMachineProfile() == null
        : "Flexible".equalsIgnoreCase(set.orchestrationMode().toString());
  }

  /** The ID of the flexible set that the VM is a member of. A reply can give it in two places. */
  static Optional<String> setOf(VirtualMachineInner vm) {
    return Optional.ofNullable(vm.virtualMachineScaleSet())
        .map(SubResource::id)
        .or(() -> Optional.ofNullable(vm.managedBy()).filter(ResourceIds::isScaleSet));
  }

  static NodeGroup uniform(
      VirtualMachineScaleSetInner set, Optional<List<VirtualMachineScaleSetVMInner>> instances) {
    Model model = requireNonNullElse(model(set), new Model(false, Notification.UNKNOWN));
    CycleTags tags = CycleTags.from(set.tags()).orElse(null);
    List<Node> nodes =
        instances.orElse(List.of()).stream().map(vm -> instance(vm, set, model, tags)).toList();
    return new NodeGroup(
        set.id(),
        set.name(),
        Kind.UNIFORM,
        tagsOf(nodes, tags),
        model,
        deletion(set),
        nodes,
        instances.isPresent());
  }

  /**
   * Several node arrays and clusters can share one flexible set, so each gets a group of its own.
   * The set is null if only its members could be read.
   */
  static List<NodeGroup> flexible(
      String id,
      @Nullable VirtualMachineScaleSetInner set,
      Optional<List<VirtualMachineInner>> members) {
    Model model = set == null ? null : model(set);
    CycleTags own = set == null ? null : CycleTags.from(set.tags()).orElse(null);
    // A member that is silent may still have its set's notification: no reply says which do.
    Notification unstated =
        set == null || (model != null && model.notification().enabled())
            ? Notification.UNKNOWN
            : Notification.OFF;
    Map<String, List<VirtualMachineInner>> byArray = new LinkedHashMap<>();
    for (VirtualMachineInner member : members.orElse(List.of())) {
      CycleTags tags = CycleTags.from(member.tags()).orElse(own);
      byArray.computeIfAbsent(tags == null ? "" : tags.key(), key -> new ArrayList<>()).add(member);
    }
    Collection<List<VirtualMachineInner>> parts =
        byArray.isEmpty() ? List.of(List.of()) : byArray.values();
    Deletion ofSet = set == null ? Deletion.UNKNOWN : deletion(set);
    List<NodeGroup> groups = new ArrayList<>();
    for (List<VirtualMachineInner> part : parts) {
      List<Node> nodes = part.stream().map(member -> vm(member, model, unstated)).toList();
      groups.add(
          new NodeGroup(
              id,
              ResourceIds.last(id),
              Kind.FLEXIBLE,
              tagsOf(nodes, own),
              model,
              ofSet == Deletion.ORDINARY ? deletion(part) : ofSet,
              nodes,
              members.isPresent()));
    }
    return groups;
  }

  static NodeGroup single(VirtualMachineInner vm) {
    Node node = vm(vm, null, Notification.OFF);
    return new NodeGroup(
        vm.id(),
        vm.name(),
        Kind.SINGLE_VM,
        node.tags(),
        null,
        deletion(List.of(vm)),
        List.of(node),
        true);
  }

  private static Deletion deletion(VirtualMachineScaleSetInner set) {
    return set.scaleInPolicy() != null && Boolean.TRUE.equals(set.scaleInPolicy().forceDeletion())
        ? Deletion.FORCED
        : Deletion.ORDINARY;
  }

  private static Deletion deletion(List<VirtualMachineInner> vms) {
    return vms.stream().map(VirtualMachineInner::storageProfile).anyMatch(NodeGroups::goesWithTheVm)
        ? Deletion.MAYBE_FORCED
        : Deletion.ORDINARY;
  }

  private static boolean goesWithTheVm(@Nullable StorageProfile disks) {
    return disks != null
        && disks.osDisk() != null
        && Stream.concat(
                Stream.of(String.valueOf(disks.osDisk().deleteOption())),
                Stream.ofNullable(disks.dataDisks())
                    .flatMap(List::stream)
                    .map(disk -> String.valueOf(disk.deleteOption())))
            .allMatch("Delete"::equalsIgnoreCase);
  }

  /** Which tags a scale set gets is not documented, so its nodes' come first. */
  private static @Nullable CycleTags tagsOf(List<Node> nodes, @Nullable CycleTags setTags) {
    return nodes.stream().map(Node::tags).filter(Objects::nonNull).findFirst().orElse(setTags);
  }

  private static @Nullable Model model(VirtualMachineScaleSetInner set) {
    VirtualMachineScaleSetVMProfile profile = set.virtualMachineProfile();
    return profile == null
        ? null
        : new Model(
            isSpot(profile.priority()),
            Notification.from(profile.scheduledEventsProfile()).orElse(Notification.OFF));
  }

  private static Node instance(
      VirtualMachineScaleSetVMInner vm,
      VirtualMachineScaleSetInner set,
      Model model,
      @Nullable CycleTags setTags) {
    String number = requireNonNullElse(vm.instanceId(), ResourceIds.last(vm.id()));
    return new Node(
        vm.id(),
        vm.name(),
        hostName(vm.osProfile()),
        requireNonNullElse(vm.vmId(), ""),
        new VmAddress(ResourceIds.group(set.id()), set.name(), number),
        CycleTags.from(vm.tags()).orElse(setTags),
        model.spot(),
        vm.latestModelApplied() == null && model.notification().enabled()
            ? Notification.UNKNOWN
            : model.notification(),
        Boolean.FALSE.equals(vm.latestModelApplied()),
        isDeleting(vm.provisioningState()));
  }

  /**
   * A VM has no latestModelApplied, but it has a notification of its own to compare. It does not
   * take its set's tags, since anybody can attach a VM to a flexible set.
   */
  private static Node vm(VirtualMachineInner vm, @Nullable Model model, Notification unstated) {
    Notification notification = Notification.from(vm.scheduledEventsProfile()).orElse(unstated);
    return new Node(
        vm.id(),
        vm.name(),
        hostName(vm.osProfile()),
        requireNonNullElse(vm.vmId(), ""),
        new VmAddress(ResourceIds.group(vm.id()), null, vm.name()),
        CycleTags.from(vm.tags()).orElse(null),
        isSpot(vm.priority()),
        notification,
        model != null && model.notification().enabled() && notification.equals(Notification.OFF),
        isDeleting(vm.provisioningState()));
  }

  private static boolean isSpot(@Nullable VirtualMachinePriorityTypes priority) {
    return priority != null && Instance.isSpot(priority.toString());
  }

  private static boolean isDeleting(@Nullable String provisioningState) {
    return "Deleting".equalsIgnoreCase(provisioningState);
  }

  private static @Nullable String hostName(@Nullable OSProfile profile) {
    return profile == null ? null : profile.computerName();
  }
}
