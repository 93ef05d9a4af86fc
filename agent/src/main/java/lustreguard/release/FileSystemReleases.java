package lustreguard.release;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import lustreguard.inventory.FileSystem;
import lustreguard.inventory.Inventory;
import lustreguard.inventory.InventoryKeeper;
import lustreguard.linux.OtherNamespaces;
import lustreguard.record.FileSystemReport;
import lustreguard.record.Outcome;
import lustreguard.state.Progress;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import org.jspecify.annotations.Nullable;

/**
 * The file systems of one release. It reads the inventory again and again, and takes on any
 * newcomer.
 */
final class FileSystemReleases {
  private static final Duration LOOK_FOR_NEWCOMERS = Duration.ofSeconds(1);
  private static final Duration WHILE_FLUSHING = Duration.ofSeconds(2);

  private final FileSystemRelease.Dependencies dependencies;
  private final InventoryKeeper inventory;
  private final PreviousRelease previous;
  private final List<FileSystemRelease> parts = new ArrayList<>();
  private Moment nextInventory;
  private InventoryKeeper.@Nullable Taken seen;
  private boolean hasSeenEverywhere;

  FileSystemReleases(
      FileSystemRelease.Dependencies dependencies,
      InventoryKeeper inventory,
      PreviousRelease previous,
      Moment now) {
    this.dependencies = dependencies;
    this.inventory = inventory;
    this.previous = previous;
    nextInventory = now;
  }

  /** Returns what is guarded, on the one turn that brings the first inventory. */
  Optional<List<FileSystem>> readInventory(Tick tick) {
    Optional<InventoryKeeper.Taken> taken = inventory.since(nextInventory, this::scope, tick);
    if (taken.isEmpty()) {
      return Optional.empty();
    }
    InventoryKeeper.Taken latest = taken.get();
    boolean isFirst = seen == null;
    boolean everywhere = latest.scope().everywhere();
    if (isFirst && !everywhere) {
      // It was taken for the status, just as the release began.
      nextInventory = tick.now().orLater(latest.begun().plus(Duration.ofNanos(1)));
      return readInventory(tick);
    }
    seen = latest;
    hasSeenEverywhere |= everywhere && latest.inventory().unknown().isEmpty();
    List<FileSystem> guarded = latest.inventory().guarded();
    Optional<OtherNamespaces> others =
        Optional.of(latest.inventory().tables().others()).filter(read -> everywhere);
    for (PreviousRelease.Start start : isFirst ? previous.starts(guarded) : newcomers(latest)) {
      parts.add(
          new FileSystemRelease(
              dependencies,
              start.fileSystem(),
              start.earlier(),
              isFirst && previous.resumed(),
              others,
              tick.now()));
    }
    for (FileSystemRelease part : parts) {
      String key = part.fileSystem().key();
      part.update(
          guarded.stream().filter(current -> current.key().equals(key)).findFirst(), latest, tick);
    }
    // An inventory lists every target, and a flush that lasts needs the processor more.
    boolean isFlushing = parts.stream().anyMatch(part -> part.phase() == Phase.FLUSH);
    nextInventory = tick.now().plus(isFlushing ? WHILE_FLUSHING : LOOK_FOR_NEWCOMERS);
    tick.wakeAt(nextInventory);
    return isFirst ? Optional.of(guarded) : Optional.empty();
  }

  private Inventory.Scope scope() {
    return seen == null
        ? new Inventory.Scope(true, Optional.of(previous.fileSystems()), previous.unfinished())
        : new Inventory.Scope(!hasSeenEverywhere, Optional.of(fileSystems()), List.of());
  }

  /** One that ended while the inventory was being taken is none. */
  private List<PreviousRelease.Start> newcomers(InventoryKeeper.Taken taken) {
    Set<String> known = new HashSet<>();
    for (FileSystemRelease part : parts) {
      if (part.phase() != Phase.DONE || taken.begun().isBefore(part.phaseBegan())) {
        known.add(part.fileSystem().key());
      }
    }
    return taken.inventory().guarded().stream()
        .filter(fileSystem -> !known.contains(fileSystem.key()))
        .map(PreviousRelease.Start::afresh)
        .toList();
  }

  void advance(Tick tick, ReleaseConditions conditions) {
    // Twice, so that one which waits for another's grace period sees it end in the same turn.
    for (int pass = Math.min(2, parts.size()); pass > 0; pass--) {
      for (FileSystemRelease part : parts) {
        part.advance(tick, conditions, () -> isAnyInGraceBelow(part));
      }
    }
  }

  private boolean isAnyInGraceBelow(FileSystemRelease upper) {
    return parts.stream()
        .anyMatch(
            part ->
                part.phase().compareTo(Phase.GRACE) <= 0
                    && part.fileSystem().isMountedBelow(upper.fileSystem()));
  }

  /** Empty until each has one. */
  Optional<Outcome> worstOutcome() {
    Outcome worst = Outcome.RELEASED;
    for (FileSystemRelease part : parts) {
      Optional<Outcome> own = part.outcome();
      if (own.isEmpty()) {
        return own;
      }
      worst = own.get().compareTo(worst) > 0 ? own.get() : worst;
    }
    return Optional.of(worst);
  }

  /** Whether each has looked at the holders since the last job was handed over. */
  boolean hasLookedForHolders() {
    return seen != null && parts.stream().allMatch(FileSystemRelease::hasLookedForHolders);
  }

  boolean hasInventory() {
    return seen != null;
  }

  /** Whether every file system that it knows of is gone. */
  boolean isFinished() {
    return seen != null && parts.stream().allMatch(part -> part.phase() == Phase.DONE);
  }

  /** When the last of them went, or that moment if it is later. */
  Moment finishedAt(Moment earliest) {
    return parts.stream().map(FileSystemRelease::phaseBegan).reduce(earliest, Moment::orLater);
  }

  /** Whether an inventory begun at that moment or later shows nothing left. Asks for one if not. */
  boolean isGoneSince(Moment moment, Tick tick) {
    return isFinished()
        && hasInventorySince(moment, tick)
        && hasSeenEverywhere
        && requireNonNull(seen).inventory().isProvedEmpty();
  }

  /**
   * Asks for an inventory sooner than it would, but not while its own unmounts change the table.
   */
  boolean hasInventorySince(Moment moment, Tick tick) {
    if (seen != null && !seen.begun().isBefore(moment)) {
      return true;
    }
    if (isFinished() && moment.isBefore(nextInventory)) {
      nextInventory = moment;
      inventory.since(moment, this::scope, tick).ifPresent(alreadyThere -> tick.wakeAt(tick.now()));
    }
    return false;
  }

  /** Starts nothing more. Returns whether the calls that were started have ended. */
  boolean stop(Tick tick) {
    boolean still = true;
    for (FileSystemRelease part : parts) {
      still &= part.stop(tick);
    }
    return still;
  }

  int size() {
    return parts.size();
  }

  List<FileSystem> fileSystems() {
    return parts.stream().map(FileSystemRelease::fileSystem).toList();
  }

  /** Those whose holders have yet to be killed. */
  List<FileSystem> inUse() {
    return parts.stream()
        .filter(part -> part.phase().compareTo(Phase.GRACE) <= 0)
        .map(FileSystemRelease::fileSystem)
        .toList();
  }

  long abandonedBytes() {
    long bytes = 0;
    for (FileSystemRelease part : parts) {
      bytes += part.abandonedBytes();
    }
    return bytes;
  }

  List<FileSystemReport> reports() {
    return parts.stream().map(FileSystemRelease::report).toList();
  }

  List<Progress.Part> progress() {
    return parts.stream().map(FileSystemRelease::progress).toList();
  }
}
