package lustreguard.release;

import java.time.Duration;
import java.util.List;
import lustreguard.journal.Log;
import lustreguard.lustre.Target;
import lustreguard.proof.Proof;
import lustreguard.text.Text;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.CallQueue;

/**
 * Has Lustre write out its data and give back its cached locks. A dead target holds up no other.
 */
final class LockDrops {
  private static final int AT_ONCE = 32;
  private static final Duration SILENT = Duration.ofMillis(200);

  private final Actions actions;
  private final Proof proof;
  private final Log log;
  private final CallQueue<String, Target> drops = new CallQueue<>(AT_ONCE);
  private boolean wanted = true;
  private boolean announced;

  LockDrops(Actions actions, Proof proof, Log log) {
    this.actions = actions;
    this.proof = proof;
    this.log = log;
  }

  void again() {
    wanted = true;
  }

  void advance(Tick tick) {
    drops.advance(tick, this::ended);
    List<String> targets = wanted ? proof.targetNames() : List.of();
    if (targets.isEmpty()) {
      return;
    }
    wanted = false;
    targets.forEach(target -> drops.add(target, () -> actions.dropLocks(target)));
    drops.advance(tick, this::ended);
    if (!announced) {
      announced = true;
      log.info(
          "flushing, and dropping the cached locks on " + Text.count(targets.size(), "target"));
    }
  }

  private void ended(String target, Call<Target> drop) {
    if (drop.value().filter(after -> after.lockedObjects() == 0).isPresent()) {
      proof.sawWithoutLocks(target);
    }
  }

  boolean haveAllAnswered() {
    return drops.isEmpty();
  }

  boolean isSilent(String target, Tick tick) {
    return drops.isOverdue(target, tick, SILENT);
  }
}
