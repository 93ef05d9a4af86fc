package lustreguard.flush;

import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import lustreguard.lustre.Target;
import lustreguard.proof.Proof;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.CallBatch;
import lustreguard.work.Calls;

/**
 * Has each target give back its cached locks, once it has little to write. To drop a lock sends all
 * that it covers at once, ahead of everything else. A dead target holds up no other.
 */
final class LockDrops {
  private static final int WORKERS_AT_FIRST = 4;
  private static final Duration SILENT = Duration.ofMillis(200);

  // The MDTs' locks stall the most clients, and a target that is known to be down can wait.
  private static final Comparator<Target> URGENCY =
      Comparator.comparing((Target target) -> target.trouble().isPresent())
          .thenComparing(target -> Target.isOst(target.name()));

  private final FlushActions actions;
  private final Proof proof;
  private final CallBatch<String, Long> drops;
  private final Set<String> dropped = new HashSet<>();
  private Moment wantedSince;
  private boolean hasBegun;

  LockDrops(FlushActions actions, Proof proof, Moment now) {
    this.actions = actions;
    this.proof = proof;
    drops = new CallBatch<>(actions.calls(), Calls.Lane.SERVER, WORKERS_AT_FIRST);
    wantedSince = now;
  }

  void again(Moment now) {
    wantedSince = now;
    hasBegun = false;
    dropped.clear();
  }

  Moment wantedSince() {
    return wantedSince;
  }

  /** Takes a reading that was begun at that moment. */
  void saw(List<Target> targets, Moment begun, Predicate<Target> isReady) {
    if (begun.isBefore(wantedSince)) {
      return;
    }
    hasBegun = !targets.isEmpty();
    targets.stream()
        .filter(isReady)
        .sorted(URGENCY)
        .map(Target::name)
        .filter(dropped::add)
        .forEach(target -> drops.add(target, begun, () -> actions.dropLocks(target)));
  }

  /** Returns whether any has ended. */
  boolean advance(Tick tick) {
    int before = drops.size();
    drops.advance(
        tick,
        (target, drop) -> {
          if (drop.value().filter(lockedObjects -> lockedObjects == 0).isPresent()) {
            proof.sawWithoutLocks(target);
          }
        });
    return drops.size() < before;
  }

  /** Of those that had little to write. */
  boolean haveAllAnswered() {
    return hasBegun && drops.isEmpty();
  }

  boolean isUnderway(String target) {
    return drops.contains(target);
  }

  boolean isSilent(String target, Tick tick) {
    return isOverdue(target, tick, SILENT);
  }

  boolean isOverdue(String target, Tick tick, Duration patience) {
    return drops.isOverdue(target, tick, patience);
  }
}
