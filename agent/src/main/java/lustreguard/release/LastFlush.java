package lustreguard.release;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import lustreguard.flush.Flush;
import lustreguard.inventory.FileSystem;
import lustreguard.node.Holder;
import lustreguard.node.Role;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import org.jspecify.annotations.Nullable;

/** Waits, once a Lustre file system's holders have ended, until it may be unmounted. */
final class LastFlush {
  private static final Duration DROPS = Duration.ofMillis(500);
  private static final Duration LAST_READING = Duration.ofMillis(250);
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(500);
  private static final Duration WHILE_NOBODY_COMES = Duration.ofSeconds(4);

  private final Flush flush;
  private final ProofReader proofReader;
  private final HolderScanner scanner;
  private final Victims victims;
  private final Moment began;
  private Moment dropsEnd;
  private Moment nextLook;
  private Duration pause = BETWEEN_LOOKS;
  private @Nullable Moment dropped;

  LastFlush(
      Flush flush, ProofReader proofReader, HolderScanner scanner, Victims victims, Moment now) {
    this.flush = flush;
    this.proofReader = proofReader;
    this.scanner = scanner;
    this.victims = victims;
    began = now;
    dropsEnd = now.plus(DROPS);
    nextLook = now.plus(BETWEEN_LOOKS);
    flush.holdersHaveEnded(now);
    proofReader.readTargets(now);
  }

  /** Takes the deadline against which data may be given up, if there is one. */
  boolean isOver(Tick tick, FileSystem fileSystem, Optional<Moment> deadline) {
    if (flush.needsTheClient(deadline, tick)) {
      killNewcomers(fileSystem, tick);
      dropped = null;
      dropsEnd = tick.now().plus(DROPS);
      return false;
    }
    if (dropped == null) {
      if (!flush.hasDroppedLocks() && !tick.hasReached(dropsEnd)) {
        return false;
      }
      dropped = tick.now();
      proofReader.readTargets(dropped);
    }
    return proofReader.hasTargetsSince(dropped) || tick.hasReached(dropped.plus(LAST_READING));
  }

  /** Whether it has taken long enough to be a step of its own in the record. */
  boolean wasLong(Moment now) {
    return began.plus(DROPS).plus(LAST_READING).isBefore(now);
  }

  /** It is still mounted, so anybody can begin to write to it again. */
  private void killNewcomers(FileSystem fileSystem, Tick tick) {
    Optional<HolderScanner.Scan> look = scanner.since(nextLook, fileSystem, false, tick);
    if (look.isPresent()) {
      victims.terminateLate(look.get().lateHolders(), tick.now());
      List<Holder> newcomers = look.get().running(Role::getsSigterm);
      victims.kill(victims.due(newcomers, tick.now()));
      flush.dropLocksAgain(tick);
      pause =
          newcomers.isEmpty()
              ? Collections.min(List.of(pause.multipliedBy(2), WHILE_NOBODY_COMES))
              : BETWEEN_LOOKS;
      nextLook = tick.now().plus(pause).plus(tick.now().since(look.get().begun()));
      tick.wakeAt(nextLook);
    }
  }
}
