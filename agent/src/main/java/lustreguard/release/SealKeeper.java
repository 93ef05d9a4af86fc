package lustreguard.release;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import lustreguard.inventory.FileSystem;
import lustreguard.inventory.Inventory;
import lustreguard.inventory.InventoryKeeper;
import lustreguard.inventory.MountGraph;
import lustreguard.inventory.Seal;
import lustreguard.journal.Log;
import lustreguard.time.Moment;
import lustreguard.time.NoticeTimes;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import org.jspecify.annotations.Nullable;

/**
 * Seals what another project's hook has unmounted and no release looks after: a file system that
 * was gone before the release began, or a seal of a release whose event is no longer listed.
 */
public final class SealKeeper {
  private static final Duration BETWEEN_TRIES = Duration.ofSeconds(1);
  private static final int MOST_REMEMBERED = 64;

  private record Departed(FileSystem fileSystem, Moment when) {}

  private record Sealing(String point, Call<Boolean> call) {}

  private final Actions actions;
  private final InventoryKeeper inventory;
  private final Log log;
  private final Map<List<String>, Departed> departed = new LinkedHashMap<>();
  private final List<Sealing> underway = new ArrayList<>();
  private List<FileSystem> guarded = List.of();
  private @Nullable Moment lastTry;
  private @Nullable Moment tablesSince;

  public SealKeeper(Actions actions, InventoryKeeper inventory, Log log) {
    this.actions = actions;
    this.inventory = inventory;
    this.log = log;
  }

  /** For every turn: notes what has gone, and what has been sealed. */
  public void observe(Tick tick) {
    if (!guarded.equals(inventory.guarded())) {
      for (FileSystem before : guarded) {
        if (inventory.guarded().stream().noneMatch(now -> now.key().equals(before.key()))) {
          departed.remove(before.mountPoints());
          departed.put(before.mountPoints(), new Departed(before, tick.now()));
        }
      }
      while (departed.size() > MOST_REMEMBERED) {
        departed.remove(departed.keySet().iterator().next());
      }
    }
    // Even an equal list, since the very same one takes no time to compare at the next poll.
    guarded = inventory.guarded();
    if (!underway.isEmpty() && underway.stream().allMatch(sealing -> sealing.call().isDone())) {
      for (Sealing done : underway) {
        if (done.call().value().orElse(false)) {
          log.info("sealed " + done.point() + ", which a hook had unmounted");
        }
      }
      underway.clear();
      tablesSince = tick.now();
    }
  }

  /**
   * Seals those mount points of file systems that have lately gone which the latest table has bare.
   */
  public void seal(Predicate<String> wanted, Tick tick) {
    // No hook outlasts the notice, so an older unmount is an administrator's.
    departed
        .values()
        .removeIf(gone -> gone.when().plus(NoticeTimes.LONGEST_NOTICE).isBefore(tick.now()));
    if (departed.isEmpty()
        || !underway.isEmpty()
        || (lastTry != null && !tick.hasReached(lastTry.plus(BETWEEN_TRIES)))) {
      return;
    }
    // An older table would have a mount point sealed twice.
    Optional<InventoryKeeper.Taken> taken =
        tablesSince == null
            ? inventory.latest()
            : inventory.since(tablesSince, () -> Inventory.Scope.IDLE, tick);
    if (taken.isEmpty()) {
      return;
    }
    for (Departed gone : departed.values()) {
      for (MountGraph.BarePoint bare :
          MountGraph.barePoints(gone.fileSystem(), taken.get().inventory().tables().own())) {
        if (wanted.test(bare.point())
            && underway.stream().noneMatch(sealing -> sealing.point().equals(bare.point()))) {
          underway.add(
              new Sealing(bare.point(), actions.seal(bare, Seal.sourceFor(gone.fileSystem()))));
          lastTry = tick.now();
        }
      }
    }
  }

  public boolean isAtRest() {
    return underway.isEmpty();
  }
}
