package lustreguard.inventory;

import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import lustreguard.linux.Device;
import lustreguard.linux.Mount;
import lustreguard.linux.MountTable;
import lustreguard.linux.OtherNamespaces;
import lustreguard.linux.Superblocks;
import lustreguard.lustre.Client;
import lustreguard.node.Kernel;
import lustreguard.state.Progress;
import lustreguard.state.SavedState;
import lustreguard.text.Text;

/**
 * Reads the node and gives the next {@link Inventory}. It changes nothing, and runs on a worker.
 */
public final class InventoryReader {
  private final Kernel kernel;
  private final Inventory.Scope scope;
  private final List<String> unknown = new ArrayList<>();
  private final Map<String, FileSystem> guarded = new LinkedHashMap<>();

  private InventoryReader(Kernel kernel, Inventory.Scope scope) {
    this.kernel = kernel;
    this.scope = scope;
  }

  /**
   * What earlier inventories have shown.
   *
   * @param inherited whether it comes from an earlier process, whose settings may have differed
   * @param accountedFor the mount points whose file system has been seen, even if it has ended
   *     since
   * @param provedGone the keys of those whose end an earlier process saw. Their seals stay, but
   *     their device numbers may by now be other file systems'.
   */
  public record Memory(
      List<FileSystem> guarded,
      boolean inherited,
      Set<String> accountedFor,
      Set<String> provedGone) {
    public static Memory inherited(List<FileSystem> guarded) {
      return new Memory(guarded, true, Set.of(), Set.of());
    }

    public static Memory inherited(SavedState saved) {
      return new Memory(
          saved.guarded().stream().map(FileSystem::of).toList(),
          true,
          Set.of(),
          saved.progress().stream()
              .flatMap(progress -> progress.fileSystems().stream())
              .filter(Progress.Part::isGone)
              .map(part -> FileSystem.of(part.identity()).key())
              .collect(toSet()));
    }

    Memory after(Inventory inventory) {
      Set<String> points = new HashSet<>(accountedFor);
      inventory.tables().own().mounts().stream()
          .filter(
              mount ->
                  inventory.selection().mounts().contains(mount.point()) && !mount.isAutomount())
          .forEach(mount -> points.add(mount.point()));
      return new Memory(inventory.guarded(), false, points, Set.of());
    }
  }

  public static Inventory take(
      Kernel kernel, Selection settings, Memory memory, Inventory.Scope scope) throws IOException {
    return new InventoryReader(kernel, scope).take(settings, memory);
  }

  private Inventory take(Selection settings, Memory memory) throws IOException {
    boolean inherited = memory.inherited();
    Optional<List<Client>> before = clients();
    MountTable own = kernel.ownMounts();
    Selection selection = settings.resolved(path -> kernel.resolve(own, path));
    Stream<FileSystem> sealed =
        inherited
            ? Seal.behindAll(own).stream()
                .filter(behind -> behind.isLustre() || !memory.provedGone().contains(behind.key()))
            : Stream.empty();
    Stream.concat(sealed, memory.guarded().stream())
        .filter(fileSystem -> !inherited || selection.wants(fileSystem))
        .forEach(fileSystem -> guarded.put(fileSystem.key(), fileSystem));
    // Lustre's own list of clients shows whatever is left of it.
    scope.unfinished().stream()
        .filter(fileSystem -> !fileSystem.isLustre() && selection.wants(fileSystem))
        .forEach(fileSystem -> guarded.putIfAbsent(fileSystem.key(), fileSystem));
    List<FileSystem> releasing = scope.releasing().orElse(List.of());
    List<String> lost =
        selection.vacant(own).stream()
            .filter(point -> !memory.accountedFor().contains(point))
            .filter(
                point ->
                    Stream.concat(guarded.values().stream(), releasing.stream())
                        .noneMatch(fileSystem -> fileSystem.seen().points().contains(point)))
            .toList();
    MountTables tables = readTables(own, selection, before.orElse(List.of()), lost);
    Optional<List<Client>> clients = clients();

    // Asked after the tables were read: only until its end is its device number surely its own.
    guarded
        .values()
        .removeIf(
            fileSystem ->
                !fileSystem.isLustre() && FileSystemScanner.hasEnded(kernel, fileSystem, tables));
    Map<String, List<Mount>> selected = select(selection.among(tables, lost), releasing);
    // A client with no mount may have had any mount point, so it is guarded whatever the settings.
    for (Client client : clients.orElse(List.of())) {
      FileSystem detached =
          FileSystem.unseen(Mount.LUSTRE, client.fileSystemName(), Optional.empty());
      guarded.putIfAbsent(detached.key(), detached);
    }
    guarded.replaceAll(
        (key, old) -> update(old, selected.getOrDefault(key, List.of()), tables, before, clients));
    guarded
        .values()
        .removeIf(fileSystem -> fileSystem.isLustre() && isGone(fileSystem, tables, clients));
    return new Inventory(
        List.copyOf(guarded.values()), unknown.stream().distinct().toList(), tables, selection);
  }

  private Optional<List<Client>> clients() {
    try {
      return Optional.of(kernel.lustreClients());
    } catch (IOException e) {
      unknown.add("Lustre's clients cannot be listed: " + Text.reason(e));
      return Optional.empty();
    }
  }

  /** Other namespaces cost time on a crowded node, and matter only in a release. */
  private MountTables readTables(
      MountTable own, Selection selection, List<Client> clients, List<String> lost)
      throws IOException {
    boolean mayBeSpared =
        scope.releasing().isPresent() && !selection.isEveryLustreMount() && !clients.isEmpty();
    if (!scope.everywhere() && !mayBeSpared) {
      return MountTables.ownOnly(own);
    }
    Set<Device> devices = new HashSet<>();
    guarded.values().forEach(fileSystem -> devices.addAll(fileSystem.devices()));
    selection
        .among(MountTables.ownOnly(own), List.of())
        .forEach(mount -> devices.add(mount.device()));
    OtherNamespaces others =
        kernel.otherMounts(
            own,
            mount ->
                devices.contains(mount.device())
                    || mount.isLustre()
                    || lost.contains(mount.point()));
    if (scope.everywhere() && !lost.isEmpty() && !others.unread().isEmpty()) {
      unknown.add(
          "namespace "
              + others.unread().get(0)
              + " cannot be read, and may still have "
              + lost.get(0));
    }
    return new MountTables(own, others);
  }

  private Map<String, List<Mount>> select(List<Mount> mounts, List<FileSystem> releasing) {
    // For a moment between an unmount and its seal, what lay beneath is on top.
    Set<Device> uncovered = new HashSet<>();
    Stream.concat(guarded.values().stream(), releasing.stream())
        .forEach(fileSystem -> uncovered.addAll(fileSystem.seen().covered()));
    Map<String, List<Mount>> selected = new LinkedHashMap<>();
    for (Mount mount : mounts) {
      FileSystem fileSystem = FileSystem.unseen(mount);
      if (mount.isLustre() || !uncovered.contains(mount.device())) {
        guarded.putIfAbsent(fileSystem.key(), fileSystem);
        selected.computeIfAbsent(fileSystem.key(), unused -> new ArrayList<>()).add(mount);
      }
    }
    return selected;
  }

  private FileSystem update(
      FileSystem old,
      List<Mount> selected,
      MountTables tables,
      Optional<List<Client>> before,
      Optional<List<Client>> after) {
    KnownMounts seen = old.seen().including(selected);
    UnguardedMounts spared =
        old.isLustre()
            ? spared(old, seen.sources(), tables, after.orElse(List.of()))
            : UnguardedMounts.NONE;
    FileSystem probe =
        new FileSystem(old.type(), old.name(), old.devices(), seen, old.watch(), spared, false);
    Predicate<Mount> owned = probe.ownership(tables);
    int watch =
        old.isLustre() || old.watch() != Superblocks.UNWATCHED ? old.watch() : watch(owned, tables);
    // Both, or a mount or an unmount between the readings would look like a client that is hidden.
    boolean hasClient =
        Stream.of(before, after)
            .flatMap(Optional::stream)
            .anyMatch(clients -> !probe.clientsAmong(clients).isEmpty());
    boolean unprovable =
        old.isLustre()
            && !hasClient
            && (old.unprovable()
                || (before.isPresent() && after.isPresent() && tables.anyMount(owned)));
    return new FileSystem(
        old.type(),
        old.name(),
        devices(probe, tables, after),
        seen.in(tables, owned),
        watch,
        spared,
        unprovable);
  }

  /**
   * A device with no mount is kept for as long as it may be a detached client's, by whose number
   * its holders are found, and no longer: the kernel soon gives the number to another file system.
   */
  private static List<Device> devices(
      FileSystem fileSystem, MountTables tables, Optional<List<Client>> clients) {
    if (!fileSystem.isLustre()) {
      return fileSystem.devices();
    }
    List<Device> mounted =
        tables.mounts().filter(fileSystem::resembles).map(Mount::device).distinct().toList();
    boolean isEachClientMounted =
        !mounted.isEmpty()
            && clients
                .filter(all -> fileSystem.clientsAmong(all).size() <= mounted.size())
                .isPresent();
    List<Device> known =
        Stream.concat(fileSystem.devicesIn(tables).stream(), mounted.stream())
            .filter(device -> !isEachClientMounted || mounted.contains(device))
            .distinct()
            .toList();
    // Its seals and its saved mounts need one to the end.
    return known.isEmpty() ? fileSystem.device().stream().toList() : known;
  }

  private int watch(Predicate<Mount> owned, MountTables tables) {
    for (MountTable table : tables.all()) {
      for (Mount mount : table.mounts()) {
        if (owned.test(mount) && table.at(mount.point()).equals(Optional.of(mount))) {
          return kernel.watch(table.namespace(), mount);
        }
      }
    }
    return Superblocks.UNWATCHED;
  }

  private UnguardedMounts spared(
      FileSystem old, Set<String> guardedSources, MountTables tables, List<Client> clients) {
    FileSystem sameName = FileSystem.unseen(old.type(), old.name(), Optional.empty());
    Set<String> current = clients.stream().map(Client::instance).collect(toSet());
    Set<String> sources = new HashSet<>();
    Map<Mount, String> instances = new HashMap<>();
    for (MountTable table : tables.all()) {
      // Another namespace's mount of a source that has been seen is a copy of the same client.
      Set<String> copied = Set.copyOf(sources);
      for (Mount mount : table.mounts()) {
        if (sameName.resembles(mount)
            && !guardedSources.contains(mount.source())
            && !copied.contains(mount.source())) {
          boolean isBind = !sources.add(mount.source()) && !mount.root().equals("/");
          Optional.ofNullable(old.spared().instances().get(mount))
              .filter(current::contains)
              .or(
                  () ->
                      isBind ? Optional.empty() : kernel.lustreInstanceOf(table.namespace(), mount))
              .ifPresent(instance -> instances.put(mount, instance));
        }
      }
    }
    return new UnguardedMounts(Set.copyOf(sources), Map.copyOf(instances));
  }

  private static boolean isGone(
      FileSystem lustre, MountTables tables, Optional<List<Client>> clients) {
    return clients.filter(all -> lustre.clientsAmong(all).isEmpty()).isPresent()
        && !lustre.unprovable()
        && !tables.anyMount(lustre::resembles);
  }
}
