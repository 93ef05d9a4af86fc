package lustreguard.admin.fleet.inventory;

import static java.util.concurrent.CompletableFuture.supplyAsync;

import com.azure.resourcemanager.compute.fluent.models.VirtualMachineInner;
import com.azure.resourcemanager.compute.fluent.models.VirtualMachineScaleSetInner;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import lustreguard.admin.fleet.arm.Connection;
import lustreguard.admin.fleet.arm.Listings;
import lustreguard.text.Failure;
import lustreguard.text.Text;

/** Reads the fleet concurrently. A part that cannot be read is noted, and the rest goes on. */
public final class Survey implements AutoCloseable {
  private final Listings listings;
  private final Consumer<String> progress;
  private final Queue<String> problems = new ConcurrentLinkedQueue<>();
  private final ExecutorService workers =
      Executors.newFixedThreadPool(
          Connection.CONCURRENCY, task -> new Thread(task, "fleet-survey"));

  public Survey(Listings listings, Consumer<String> progress) {
    this.listings = listings;
    this.progress = progress;
  }

  /**
   * Every scale set and single VM. A uniform set's instances cost a call of their own, so they are
   * listed only for the sets that the predicate wants; the others come back incomplete.
   */
  public List<NodeGroup> nodeGroups(Predicate<NodeGroup> wanted) {
    progress.accept("Listing scale sets and VMs");
    var pendingVms = supplyAsync(() -> attempt(listings::virtualMachines), workers);
    List<VirtualMachineScaleSetInner> sets;
    try {
      sets = listings.scaleSets();
    } catch (Failure failure) {
      // With nothing to show, both failed for one reason, and one line says it.
      if (pendingVms.join().isEmpty()) {
        throw failure;
      }
      problems.addAll(failure.lines());
      sets = List.of();
    }
    List<NodeGroup> groups = new ArrayList<>(uniformSets(sets, wanted));
    groups.addAll(flexibleSetsAndSingleVms(sets, pendingVms.join()));
    return groups;
  }

  private List<NodeGroup> uniformSets(
      List<VirtualMachineScaleSetInner> sets, Predicate<NodeGroup> wanted) {
    List<VirtualMachineScaleSetInner> uniform =
        sets.stream().filter(set -> !NodeGroups.isFlexible(set)).toList();
    AtomicInteger done = new AtomicInteger();
    List<CompletableFuture<NodeGroup>> pending = new ArrayList<>();
    for (VirtualMachineScaleSetInner set : uniform) {
      pending.add(
          supplyAsync(
              () -> {
                NodeGroup group = uniformSet(set, wanted);
                progress.accept(
                    "Read "
                        + done.incrementAndGet()
                        + " of "
                        + Text.count(uniform.size(), "scale set"));
                return group;
              },
              workers));
    }
    return pending.stream().map(CompletableFuture::join).toList();
  }

  private NodeGroup uniformSet(VirtualMachineScaleSetInner set, Predicate<NodeGroup> wanted) {
    NodeGroup unlisted = NodeGroups.uniform(set, Optional.empty());
    return wanted.test(unlisted)
        ? NodeGroups.uniform(
            set, attempt(() -> listings.instances(unlisted.resourceGroup(), set.name())))
        : unlisted;
  }

  private static List<NodeGroup> flexibleSetsAndSingleVms(
      List<VirtualMachineScaleSetInner> sets, Optional<List<VirtualMachineInner>> vms) {
    List<NodeGroup> groups = new ArrayList<>();
    Map<String, List<VirtualMachineInner>> membersBySet = new LinkedHashMap<>();
    for (VirtualMachineInner vm : vms.orElse(List.of())) {
      String set = NodeGroups.setOf(vm).orElse(null);
      if (set == null || CycleTags.from(vm.tags()).filter(CycleTags::isHeadNode).isPresent()) {
        groups.add(NodeGroups.single(vm));
      } else {
        membersBySet.computeIfAbsent(ResourceIds.key(set), key -> new ArrayList<>()).add(vm);
      }
    }
    for (VirtualMachineScaleSetInner set : sets) {
      if (NodeGroups.isFlexible(set)) {
        var members = Optional.ofNullable(membersBySet.remove(ResourceIds.key(set.id())));
        groups.addAll(
            NodeGroups.flexible(set.id(), set, vms.map(all -> members.orElse(List.of()))));
      }
    }
    for (List<VirtualMachineInner> members : membersBySet.values()) {
      String unlistedSet = NodeGroups.setOf(members.get(0)).orElseThrow();
      groups.addAll(NodeGroups.flexible(unlistedSet, null, Optional.of(members)));
    }
    return groups;
  }

  /** Empty if they could not be listed. */
  public Optional<List<LustreFileSystem>> lustreFileSystems() {
    progress.accept("Listing Managed Lustre file systems");
    return attempt(
        () ->
            listings.lustreFileSystems().stream()
                .map(LustreFileSystem::from)
                .sorted(Comparator.comparing(LustreFileSystem::name))
                .toList());
  }

  /** One line for each part that could not be read so far. */
  public List<String> problems() {
    return problems.stream().sorted().distinct().toList();
  }

  private <T> Optional<T> attempt(Supplier<T> read) {
    try {
      return Optional.of(read.get());
    } catch (Failure failure) {
      problems.addAll(failure.lines());
      return Optional.empty();
    }
  }

  @Override
  public void close() {
    workers.shutdownNow();
  }
}
