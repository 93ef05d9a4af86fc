package lustreguard.flush;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import lustreguard.lustre.Target;
import lustreguard.proof.Proof;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.CallQueue;

/**
 * Has each target give back its cached locks, once it has little to write. To drop a lock sends all
 * that it covers at once, ahead of everything else. A dead target holds up no other.
 */
final class LockDrops {
  private static final int AT_ONCE = 32;
  private static final Duration SILENT = Duration.ofMillis(200);

  private final FlushActions actions;
  private final Proof proof;
  private final CallQueue<String, Target> drops = new CallQueue<>(AT_ONCE);
  private final Set<String> dropped = new HashSet<>();
  private Moment wantedSince;
  private boolean hasBegun;

  LockDrops(FlushActions actions, Proof proof, Moment now) {
    this.actions = actions;
    this.proof = proof;
    wantedSince = now;
  }

  void again(Moment now) {
    wantedSince = now;
    hasBegun = false;
    dropped.clear();
  }

  /** Takes a reading that was begun at that moment. */
  void saw(List<Target> targets, Moment begun) {
    if (begun.isBefore(wantedSince)) {
      return;
    }
    hasBegun = !targets.isEmpty();
    for (Target target : targets) {
      if (!target.hasBacklog() && dropped.add(target.name())) {
        drops.add(target.name(), () -> actions.dropLocks(target.name()));
      }
    }
  }

  void advance(Tick tick) {
    drops.advance(
        tick,
        (target, drop) -> {
          if (drop.value().filter(after -> after.lockedObjects() == 0).isPresent()) {
            proof.sawWithoutLocks(target);
          }
        });
  }

  /** Of those that had little to write. */
  boolean haveAllAnswered() {
    return hasBegun && drops.isEmpty();
  }

  boolean isUnderway(String target) {
    return drops.contains(target);
  }

  boolean isSilent(String target, Tick tick) {
    return drops.isOverdue(target, tick, SILENT);
  }
}
