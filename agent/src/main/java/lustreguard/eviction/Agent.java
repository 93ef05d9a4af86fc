package lustreguard.eviction;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import lustreguard.events.Event;
import lustreguard.inventory.FileSystem;
import lustreguard.inventory.Inventory;
import lustreguard.inventory.InventoryKeeper;
import lustreguard.inventory.InventoryReader;
import lustreguard.inventory.Selection;
import lustreguard.journal.Log;
import lustreguard.release.Actions;
import lustreguard.release.Release;
import lustreguard.release.ReleaseOptions;
import lustreguard.release.ReleaseRequest;
import lustreguard.release.SealKeeper;
import lustreguard.release.WriteTracking;
import lustreguard.shield.Shield;
import lustreguard.shield.ShieldActions;
import lustreguard.shield.ShieldPolicy;
import lustreguard.state.Evicting;
import lustreguard.state.Progress;
import lustreguard.state.SavedState;
import lustreguard.state.Store;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Machine;
import org.jspecify.annotations.Nullable;

/** All of the agent's decisions, as one machine. The service, a hook and the simulation run it. */
public final class Agent implements Machine {
  /** What the settings ask for. */
  public record Options(
      Selection selection,
      EventPolicy policy,
      ReleaseOptions options,
      Optional<Duration> maxUnwritten,
      boolean dryRun) {}

  private final Options options;
  private final Actions actions;
  private final Log log;
  private final InventoryKeeper inventory;
  private final LustreControls lustre;
  private final WriteTracking writes;
  private final EventHistory eventHistory;
  private final Evictions evictions;
  private final Evicting evicting;
  private Optional<Progress> remembered;
  private @Nullable Moment inventoryWantedSince;
  private @Nullable Shield shield;
  private boolean isTuning;

  /** The listener hears of each change to the status, and must not block. */
  public Agent(
      Options options,
      Actions actions,
      ExternalServices outside,
      SavedState saved,
      Runnable changed,
      Log log) {
    this.options = options;
    this.actions = actions;
    this.log = log;
    remembered = saved.progress();
    evicting = saved.evicting();
    inventory =
        new InventoryKeeper(
            actions.calls(),
            actions.kernel(),
            options.selection(),
            actions.store(),
            InventoryReader.Memory.inherited(saved),
            log);
    lustre = new LustreControls(options.maxUnwritten(), actions, saved.tuned(), log);
    boolean listsFiles = options.options().listsOpenFiles() && !options.dryRun();
    writes = new WriteTracking(actions, inventory, listsFiles, log);
    eventHistory = new EventHistory(actions.calls(), actions.store(), saved.handled(), changed);
    SealKeeper seals = new SealKeeper(actions, inventory, log);
    evictions =
        new Evictions(options.policy(), this::release, actions, outside, eventHistory, seals, log);
  }

  /** A release of the node's guarded file systems. The caller gives it its turns. */
  public Release release(ReleaseRequest request, Predicate<Event> isStillListed, Tick tick) {
    if (!options.dryRun()) {
      Optional<Progress> earlier = remembered;
      remembered = Optional.empty();
      return new Release(
          request,
          options.options(),
          actions,
          actions.forFlush(lustre.tuning, lustre.pacing),
          inventory,
          earlier,
          isStillListed,
          log,
          tick);
    }
    Actions pretended = actions.pretending();
    InventoryKeeper copy =
        new InventoryKeeper(
            pretended.calls(),
            pretended.kernel(),
            options.selection(),
            Store.NONE,
            InventoryReader.Memory.inherited(inventory.guarded()),
            log);
    return new Release(
        request,
        ReleaseOptions.PLAIN,
        pretended,
        pretended.forFlush(lustre.tuning, lustre.pacing),
        copy,
        Optional.empty(),
        isStillListed,
        log,
        tick);
  }

  /** For {@code restore}. Returns the events that are ignored from now on. */
  public List<Event> dismiss() {
    remembered = Optional.empty();
    return evictions.dismiss();
  }

  /** A file system must be seen while it is mounted, to be guarded after someone detaches it. */
  public void readInventory(Moment now) {
    inventoryWantedSince = now;
  }

  /** Only the service has one, and in a dry run it only measures. */
  public Shield startShield(ShieldPolicy policy) {
    shield =
        new Shield(
            options.dryRun() ? ShieldPolicy.OFF : policy,
            new ShieldActions(actions.calls(), actions.kernel()),
            lustre.clients,
            lustre.pacing,
            lustre.tuning,
            log);
    return shield;
  }

  public Optional<Shield> shield() {
    return Optional.ofNullable(shield);
  }

  /** For the service, which stays long enough to see an event cancelled. */
  public void restoreWhenCancelled(Cancellations.Restorer restorer) {
    evictions.follow(new Cancellations(actions.calls(), actions.store(), evicting, restorer, log));
  }

  /** For the one process that listens to Azure. A second would undo what the first has set. */
  public void startTuning() {
    isTuning = !options.dryRun();
  }

  /** Puts Lustre's parameters back for good. */
  public void stopTuning() {
    lustre.tuning.close();
  }

  public boolean hasPutBack() {
    return !isTuning || lustre.tuning.hasPutBack();
  }

  public boolean hasInventory() {
    return inventoryWantedSince == null && writes.isSettled();
  }

  @Override
  public void advance(Tick tick) {
    if (isTuning) {
      // The release waits for what has been written.
      lustre.tuning.advance(tick);
    }
    evictions.advance(tick);
    inventory.advance(tick);
    if (!evictions.isReleasing()) {
      inventory.retakeIfIncomplete(tick);
    }
    writes.advance(tick, evictions.isReleasing());
    if (isTuning) {
      lustre.advance(
          tick,
          // What was saved does not say which clients of the same name are another file system's.
          inventory.latest().isPresent() ? inventory.guarded() : List.of(),
          shield == null ? Optional.empty() : shield.flushInterval(),
          evictions.deadline(tick.now()));
      if (shield != null && !evictions.isReleasing()) {
        shield.advance(tick);
      }
      lustre.tuning.advance(tick);
    }
    if (inventoryWantedSince != null) {
      // A release takes its own, with what it knows of the mounts that it has taken away.
      boolean isLeftToRelease = evictions.isReleasing() && !options.dryRun();
      Moment since = inventoryWantedSince;
      if (isLeftToRelease
          ? evictions.latestRelease().orElseThrow().hasInventorySince(since, tick)
          : inventory.since(since, () -> Inventory.Scope.IDLE, tick).isPresent()) {
        inventoryWantedSince = null;
      }
    }
  }

  public Evictions evictions() {
    return evictions;
  }

  public EventHistory eventHistory() {
    return eventHistory;
  }

  public List<FileSystem> guarded() {
    return inventory.guarded();
  }
}
