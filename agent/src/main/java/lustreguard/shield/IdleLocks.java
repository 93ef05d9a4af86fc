package lustreguard.shield;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import lustreguard.inventory.FileSystem;
import lustreguard.inventory.GuardedClients;
import lustreguard.journal.Log;
import lustreguard.lustre.Target;
import lustreguard.text.Text;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.CallBatch;
import lustreguard.work.Calls;
import lustreguard.work.PeriodicCall;
import org.jspecify.annotations.Nullable;

/** Gives back one file system's locks once nothing has used it for a while. */
final class IdleLocks {
  static final Duration IDLE_FOR = Duration.ofSeconds(30);
  private static final Duration INTERVAL = Duration.ofSeconds(10);
  // So that a search of a crowded node takes no more than this share of a core.
  private static final int REST_PER_LOOK = 200;
  private static final Duration LONGEST_REST = Duration.ofSeconds(60);

  private final ShieldActions actions;
  private final Log log;
  private final PeriodicCall<ShieldActions.Use> looks;
  private final CallBatch<String, Boolean> drops;
  private List<String> locked = List.of();
  private OptionalLong lockedObjects = OptionalLong.empty();
  private Moment countedAt;
  private @Nullable Moment idleSince;
  private boolean hasSaidSo;

  IdleLocks(ShieldActions actions, Log log, Moment now) {
    this.actions = actions;
    this.log = log;
    looks = new PeriodicCall<>(now);
    countedAt = now;
    drops = new CallBatch<>(actions.calls(), Calls.Lane.SERVER, 1);
  }

  void advance(Tick tick, GuardedClients.Entry guarded) {
    Call<ShieldActions.Use> look = looks.take().orElse(null);
    if (look != null) {
      judge(look, guarded.fileSystem(), tick.now());
    }
    drops.advance(tick, (target, drop) -> {});
    looks.ask(tick, () -> actions.readUse(guarded.fileSystem(), guarded.targets()));
  }

  /** The targets that had locks at the last look. */
  List<String> locked() {
    return locked;
  }

  /** Empty unless they have been counted since then. */
  OptionalLong lockedObjectsSince(Moment moment) {
    return countedAt.isBefore(moment) ? OptionalLong.empty() : lockedObjects;
  }

  private void judge(Call<ShieldActions.Use> look, FileSystem fileSystem, Moment now) {
    ShieldActions.Use use =
        look.value().orElse(new ShieldActions.Use(List.of(), OptionalLong.empty(), true));
    lockedObjects = use.lockedObjects();
    countedAt = look.started();
    locked = use.locked();
    if (use.isInUse() || use.locked().isEmpty()) {
      idleSince = null;
      hasSaidSo &= !use.isInUse();
      Duration rest = now.since(look.started()).multipliedBy(REST_PER_LOOK);
      Moment rested = now.plus(rest).orEarlier(now.plus(LONGEST_REST));
      looks.repeatAt(now.plus(INTERVAL).orLater(use.isInUse() ? rested : now), false, INTERVAL);
      return;
    }
    idleSince = requireNonNullElse(idleSince, look.started());
    Moment due = idleSince.plus(IDLE_FOR);
    if (look.started().isBefore(due)) {
      looks.repeatAt(look.started().plus(INTERVAL).orEarlier(due), true, INTERVAL);
      return;
    }
    if (!hasSaidSo) {
      hasSaidSo = true;
      log.info(
          fileSystem.label()
              + " has had no holder and no job for "
              + Text.duration(IDLE_FOR)
              + ": giving back its locks");
    }
    locked.stream()
        .sorted(Comparator.comparing(Target::isOst))
        .forEach(target -> drops.add(target, now, () -> actions.dropLocks(target)));
    idleSince = null;
    looks.repeatAt(now.plus(INTERVAL), false, INTERVAL);
  }
}
