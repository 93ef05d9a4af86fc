package lustreguard.restore;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import lustreguard.linux.IdMap;
import lustreguard.linux.Mount;
import lustreguard.linux.MountTable;
import lustreguard.linux.Mounts;
import lustreguard.linux.Programs;
import lustreguard.linux.Subprocess;
import lustreguard.state.Progress;
import lustreguard.state.SavedFileSystem;
import lustreguard.state.Store;
import lustreguard.text.Text;
import lustreguard.time.Clock;
import org.jspecify.annotations.Nullable;

/** Undoes a release in the agent's namespace: takes the seals off, and mounts as before. */
public final class Restore {
  private static final Duration MOUNT_LIMIT = Duration.ofMinutes(2);

  /** What became of one mount point. The problem is null if it is mounted again. */
  public record Result(String point, String source, @Nullable String problem) {}

  private final Store store;
  private final Clock clock;
  private final BooleanSupplier isStillWanted;
  private final MountOptions options;
  private final List<Mount> restored = new ArrayList<>();
  private final Map<String, Result> results = new LinkedHashMap<>();

  private Restore(Store store, Clock clock, BooleanSupplier isStillWanted) throws IOException {
    this.store = store;
    this.clock = clock;
    this.isStillWanted = isStillWanted;
    options = new MountOptions(IdMap.ofUsers(), IdMap.ofGroups());
  }

  /** A mount point that fails stays sealed and on record, so that it can be tried again. */
  public static List<Result> run(Store store, Clock clock, BooleanSupplier isStillWanted)
      throws IOException {
    return new Restore(store, clock, isStillWanted).all();
  }

  /** The mount points that a restore would mount. */
  public static List<String> pending(Store store) throws IOException {
    MountTable own = MountTable.own();
    Optional<Progress> progress = Progress.load(store);
    return Stream.of(
            mountsOf(progress.map(Progress::released)),
            missingBystanders(progress, own),
            own.mounts().stream().filter(Mount::isSeal))
        .flatMap(Function.identity())
        .map(Mount::point)
        .distinct()
        .toList();
  }

  private static Stream<Mount> mountsOf(Optional<List<SavedFileSystem>> saved) {
    return saved.stream()
        .flatMap(List::stream)
        .flatMap(fileSystem -> fileSystem.toMounts().stream());
  }

  /** No option brings back a daemon's mount, or a namespace. */
  private static Stream<Mount> missingBystanders(Optional<Progress> progress, MountTable own) {
    return mountsOf(progress.map(Progress::displaced))
        .filter(
            mount ->
                !mount.isFuse()
                    && !mount.isAutomount()
                    && !mount.pinsNamespace()
                    && !isMounted(mount, own));
  }

  private static boolean isMounted(Mount saved, MountTable own) {
    return own.mounts().stream()
        .anyMatch(
            now ->
                now.point().equals(saved.point())
                    && now.type().equals(saved.type())
                    && now.source().equals(saved.source()));
  }

  private List<Result> all() throws IOException {
    Optional<Progress> progress = Progress.load(store);
    Map<String, Mount> before = new LinkedHashMap<>();
    mountsOf(progress.map(Progress::released)).forEach(mount -> before.put(mount.point(), mount));
    MountTable own = MountTable.own();
    for (Mount mount : inOrder(before)) {
      if (isMounted(mount, own)) {
        results.put(mount.point(), new Result(mount.point(), mount.source(), null));
        restored.add(mount);
      } else if (mount(mount.point(), mount.source(), argumentsFor(mount, restored))) {
        restored.add(mount);
      }
    }
    // With no record, as after a full disk, fstab is all that there is to go by.
    for (Mount seal : MountTable.own().mounts()) {
      if (seal.isSeal() && !results.containsKey(seal.point())) {
        mount(seal.point(), "its entry in fstab", Optional.of(List.of("--target", seal.point())));
      }
    }
    if (succeeded()) {
      for (Mount mount : missingBystanders(progress, MountTable.own()).toList()) {
        Mounts.makeDirectories(mount.point());
        mount(mount.point(), mount.source(), argumentsFor(mount, MountTable.own().mounts()));
      }
    }
    if (progress.isPresent() && succeeded() && isStillWanted.getAsBoolean()) {
      store.clear(Progress.FILE);
    }
    return List.copyOf(results.values());
  }

  /** Binds need their origin, and a nested mount needs the one above it. */
  private static List<Mount> inOrder(Map<String, Mount> byPoint) {
    return byPoint.values().stream()
        .sorted(
            Comparator.comparing((Mount mount) -> !mount.root().equals("/"))
                .thenComparingLong(
                    mount ->
                        MountTable.stepsTo(mount.point()).stream()
                            .filter(byPoint::containsKey)
                            .count()))
        .toList();
  }

  private boolean succeeded() {
    return results.values().stream().allMatch(result -> result.problem() == null);
  }

  private Optional<List<String>> argumentsFor(Mount mount, List<Mount> origins) {
    Optional<Mount> origin =
        origins.stream()
            .filter(
                other ->
                    other.isSameFileSystem(mount) && Mount.isWithin(mount.root(), other.root()))
            .findFirst();
    // Each mount of Lustre is a client of its own; a second mount of another type would be empty.
    if (mount.root().equals("/") && (origin.isEmpty() || mount.isLustre())) {
      return Optional.of(
          List.of(
              "-t",
              mount.type(),
              "-o",
              options.of(mount),
              "--source",
              mount.source(),
              "--target",
              mount.point()));
    }
    return origin.map(
        from ->
            List.of(
                "--bind",
                "-o",
                mount.options(),
                from.point() + "/" + mount.root().substring(from.root().length()),
                mount.point()));
  }

  private boolean mount(String point, String source, Optional<List<String>> arguments) {
    List<String> problems;
    try {
      if (!isStillWanted.getAsBoolean()) {
        throw new IOException("another event has come");
      }
      List<String> command = new ArrayList<>(List.of(Programs.find("mount")));
      command.addAll(
          arguments.orElseThrow(
              () -> new IOException("it was a bind of a mount that is not there")));
      problems =
          Mounts.unsealAndMount(
              point,
              () -> Subprocess.run(command, Map.of(), clock.after(MOUNT_LIMIT)).orThrow("mount"));
    } catch (IOException e) {
      problems = List.of(Text.reason(e));
    }
    results.put(
        point, new Result(point, source, problems.isEmpty() ? null : String.join("; ", problems)));
    return problems.isEmpty();
  }
}
