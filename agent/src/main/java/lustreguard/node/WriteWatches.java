package lustreguard.node;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.LongFunction;
import lustreguard.linux.Device;
import lustreguard.linux.Mount;
import lustreguard.linux.Namespace;
import lustreguard.linux.WriteWatch;
import lustreguard.linux.Writeback;
import lustreguard.linux.WrittenFiles;
import lustreguard.lustre.Client;
import lustreguard.lustre.LustreFiles;
import lustreguard.text.Text;
import lustreguard.time.Moment;
import lustreguard.work.FanOut;
import lustreguard.work.ThreadPools;

/** The node's written files: those that are open, and a watch on each file system for the rest. */
final class WriteWatches {
  private static final Duration PATIENCE = Duration.ofSeconds(1);

  /** Two file systems of one name have the same device, and the same handles for other files. */
  private record Key(Device device, String source) {
    static Key of(Mount mount) {
      return new Key(mount.device(), mount.source());
    }
  }

  private record Watched(WriteWatch watch, String point, BooleanSupplier mayForget) {}

  private final ThreadPools pools;
  private final LustreFiles lustre;
  private final Roles roles;
  private final WrittenFiles writtenFiles;
  private final FanOut<Key, String> markings;
  private final Map<Key, Watched> watches = new ConcurrentHashMap<>();

  WriteWatches(ThreadPools pools, LustreFiles lustre, Roles roles) {
    this.pools = pools;
    this.lustre = lustre;
    this.roles = roles;
    writtenFiles = new WrittenFiles(pools);
    markings = new FanOut<>(pools.clock(), pools.side(), PATIENCE);
  }

  /** See {@link Kernel#watchWrites}. */
  void watchOnly(List<Mount> mounts, BooleanSupplier mayForget) throws IOException {
    Map<Key, List<Mount>> wanted = mounts.stream().collect(groupingBy(Key::of));
    for (Key key : List.copyOf(watches.keySet())) {
      if (!wanted.containsKey(key) && mayForget.getAsBoolean()) {
        requireNonNull(watches.remove(key)).watch().close();
      }
    }
    Map<Key, String> problems =
        markings.ask(wanted.keySet(), key -> cover(requireNonNull(wanted.get(key)), mayForget));
    for (Map.Entry<Key, List<Mount>> each : wanted.entrySet()) {
      String problem = problems.getOrDefault(each.getKey(), "no answer in time");
      if (!problem.isEmpty()) {
        throw new IOException(each.getValue().get(0).point() + ": " + problem);
      }
    }
  }

  /** Returns the problem, or "". */
  private String cover(List<Mount> mounts, BooleanSupplier mayForget) {
    Mount first = mounts.get(0);
    try {
      Watched watched = watches.get(Key.of(first));
      if (watched == null) {
        Optional<WriteWatch.Flushes> flushes =
            Client.nameIn(first.source())
                .filter(name -> first.isLustre())
                .map(name -> new CleanTargets(lustre, name, mayForget, pools.clock()));
        watched = new Watched(new WriteWatch(pools, flushes), first.point(), mayForget);
        watches.put(Key.of(first), watched);
      }
      watched.watch().cover(mounts);
      return "";
    } catch (IOException e) {
      return Text.reason(e);
    }
  }

  /** A syncfs, after which the files that were closed before it are known to be written. */
  boolean sync(Namespace namespace, Mount mount) throws IOException {
    Moment begun = pools.clock().now();
    boolean isSynced = Writeback.sync(namespace, mount);
    Watched watched = watches.get(Key.of(mount));
    if (isSynced && watched != null && watched.mayForget().getAsBoolean()) {
      watched.watch().synced(begun);
    }
    return isSynced;
  }

  boolean holdsReferenceTo(Device device) {
    return watches.entrySet().stream()
        .anyMatch(
            each ->
                each.getKey().device().equals(device) && each.getValue().watch().holdsReference());
  }

  List<ClosedFiles> closedFiles() {
    return watches.entrySet().stream()
        .map(each -> closedFiles(each.getKey().device(), each.getValue()))
        .toList();
  }

  private ClosedFiles closedFiles(Device device, Watched watched) {
    WriteWatch.Snapshot snapshot = watched.watch().snapshot();
    List<Long> uids =
        snapshot.files().stream()
            .filter(file -> file.owner().isKnown())
            .map(file -> file.owner().uid())
            .distinct()
            .toList();
    LongFunction<String> names = roles.namesOfUids(uids);
    return new ClosedFiles(
        device,
        watched.point(),
        snapshot.files(),
        snapshot.gaps(),
        uids.stream().collect(toMap(uid -> uid, names::apply)));
  }

  List<WrittenFiles.File> openFiles(Device device) throws IOException {
    return writtenFiles.on(Set.of(device)).writers().stream()
        .flatMap(writer -> writer.files().stream())
        .toList();
  }

  Writers writers(Set<Device> devices) throws IOException {
    WrittenFiles.Listing listing = writtenFiles.on(devices);
    List<WrittenFiles.Writer> found = listing.writers();
    Map<Integer, String> jobs = writtenFiles.jobsOf(found);
    LongFunction<String> names =
        roles.namesOfUids(found.stream().map(writer -> writer.process().uid()).toList());
    return new Writers(
        found.stream()
            .map(
                writer ->
                    new Writer(
                        writer.process(),
                        names.apply(writer.process().uid()),
                        jobs.getOrDefault(writer.process().pid(), ""),
                        writer.files()))
            .toList(),
        found.stream().anyMatch(WrittenFiles.Writer::isCut),
        listing.isWhole());
  }
}
