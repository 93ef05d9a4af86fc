package lustreguard.release;

import java.time.Duration;
import java.util.List;
import lustreguard.inventory.InventoryKeeper;
import lustreguard.journal.Log;
import lustreguard.journal.Outage;
import lustreguard.linux.Mount;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import org.jspecify.annotations.Nullable;

/**
 * Between releases, keeps a watch on each guarded mount. A release can then name the files that
 * were written and closed before it began.
 */
public final class WriteTracking {
  /** Each retry waits twice as long, since a kernel that lacks fanotify will never have it. */
  private static final Duration FIRST_RETRY = Duration.ofSeconds(5);

  private final Actions actions;
  private final InventoryKeeper inventory;
  private final boolean isWanted;
  private final Outage outage;
  private InventoryKeeper.@Nullable Taken followed;
  private @Nullable Call<Boolean> watching;
  private @Nullable Moment retryAt;
  private Duration retryAfter = FIRST_RETRY;
  // The watches read it between turns.
  private volatile boolean isReleasing;

  /** It does nothing unless somebody will read the list. */
  public WriteTracking(Actions actions, InventoryKeeper inventory, boolean isWanted, Log log) {
    this.actions = actions;
    this.inventory = inventory;
    this.isWanted = isWanted;
    outage =
        new Outage(
            log,
            "cannot watch for written files, which needs fanotify from Linux 5.9, so report-dir will name only those that are open",
            "written files are watched for now");
  }

  public void advance(Tick tick, boolean releasing) {
    isReleasing = releasing;
    if (watching != null && watching.isDone()) {
      watching.problem().ifPresentOrElse(outage::down, outage::up);
      retryAt = watching.problem().isPresent() ? tick.now().plus(retryAfter) : null;
      watching = null;
    }
    InventoryKeeper.Taken latest = inventory.latest().orElse(null);
    if (!isWanted || releasing || watching != null || latest == null) {
      return;
    }
    boolean isNew = followed == null || !latest.begun().equals(followed.begun());
    if (isNew || (retryAt != null && tick.hasReached(retryAt))) {
      retryAfter = isNew ? FIRST_RETRY : retryAfter.multipliedBy(2);
      followed = latest;
      List<Mount> mounts =
          latest.inventory().guarded().stream()
              .flatMap(fileSystem -> fileSystem.seen().mounts().stream())
              .toList();
      watching = actions.watchWrites(mounts, () -> !isReleasing);
    }
  }

  /** Whether the latest inventory's mounts are watched, as far as they can be. */
  public boolean isSettled() {
    return watching == null;
  }
}
