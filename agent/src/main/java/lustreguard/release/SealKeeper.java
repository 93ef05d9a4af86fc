package lustreguard.release;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import lustreguard.inventory.FileSystem;
import lustreguard.inventory.Inventory;
import lustreguard.inventory.InventoryKeeper;
import lustreguard.inventory.MountGraph;
import lustreguard.inventory.Seal;
import lustreguard.journal.Log;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;

/**
 * Puts back the seals of a release that is over, which a hook that outlives its event may unmount.
 * It goes by the inventories that each change of the mounts brings, and harms no new mount.
 */
public final class SealKeeper {
  private static final Duration LONGEST_NOTICE = Duration.ofMinutes(15);
  private static final Duration BETWEEN_TRIES = Duration.ofSeconds(1);

  private record Sealing(String point, Call<Boolean> call) {}

  private final Actions actions;
  private final InventoryKeeper inventory;
  private final List<FileSystem> released;
  private final Moment end;
  private final Log log;
  private final List<Sealing> underway = new ArrayList<>();
  private Moment lastChange;
  private Moment nextTry;

  SealKeeper(
      Actions actions, InventoryKeeper inventory, List<FileSystem> released, Moment now, Log log) {
    this.actions = actions;
    this.inventory = inventory;
    this.released = released;
    this.log = log;
    lastChange = now;
    nextTry = now;
    end = now.plus(LONGEST_NOTICE);
  }

  /** Returns false once no hook can be left, so that a later unmount is an administrator's. */
  public boolean advance(Tick tick) {
    if (!underway.stream().allMatch(sealing -> sealing.call().isDone())) {
      return true;
    }
    for (Sealing done : underway) {
      lastChange = tick.now();
      if (done.call().value().orElse(false)) {
        log.info("sealed " + done.point() + " again");
      }
    }
    underway.clear();
    // An older table would have the mount point sealed twice.
    Optional<InventoryKeeper.Taken> taken =
        inventory.since(lastChange, () -> Inventory.Scope.IDLE, tick);
    if (taken.isPresent() && !tick.hasReached(end) && tick.hasReached(nextTry)) {
      for (FileSystem fileSystem : released) {
        for (MountGraph.BarePoint bare :
            MountGraph.barePoints(fileSystem, taken.get().inventory().tables().own())) {
          underway.add(new Sealing(bare.point(), actions.seal(bare, Seal.sourceFor(fileSystem))));
          nextTry = tick.now().plus(BETWEEN_TRIES);
        }
      }
    }
    return !tick.hasReached(end);
  }
}
