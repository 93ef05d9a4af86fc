package lustreguard.release;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import lustreguard.flush.Flush;
import lustreguard.inventory.FileSystem;
import lustreguard.lustre.Target;
import lustreguard.proof.Presence;
import lustreguard.proof.Proof;
import lustreguard.time.Moment;
import lustreguard.time.Pace;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.Probe;
import org.jspecify.annotations.Nullable;

/** Keeps a file system's {@link Proof} and its {@link Flush} supplied with readings. */
final class ProofReader {
  private static final Duration SOONEST = Duration.ofNanos(200_000);
  private static final Duration LATEST = Duration.ofMillis(50);
  private static final Duration WHILE_MOUNTED = Duration.ofMillis(250);

  private static final int DIRTY_READINGS_PER_WHOLE = 16;

  private final Actions actions;
  private final Proof proof;
  private final Flush flush;
  private final Probe<Presence> presence = new Probe<>();
  private final Probe<List<Target>> targets = new Probe<>();
  private final Probe<List<Target>> dirtyBytes = new Probe<>();
  private final Pace eager;
  private List<Target> lastTargets = List.of();
  private @Nullable Moment presenceAsOf;
  private @Nullable Moment targetsAsOf;
  private Moment targetsWantedSince;
  private Moment lastTry;
  private Optional<String> problem = Optional.empty();

  ProofReader(Actions actions, Proof proof, Flush flush, Moment now) {
    this.flush = flush;
    this.actions = actions;
    this.proof = proof;
    eager = new Pace(SOONEST, LATEST, now);
    targetsWantedSince = now;
    lastTry = now.minus(WHILE_MOUNTED);
  }

  /** Reads often once the end is to be expected, and now and then before. */
  void advance(Tick tick, FileSystem fileSystem, boolean endIsExpected) {
    presence.take().ifPresent(call -> accept(call, tick.now()));
    if (proof.isGone()) {
      return;
    }
    if (!presence.isIdle() || isPresenceDue(endIsExpected, tick)) {
      presence.ask(tick, () -> actions.readPresence(fileSystem));
    }
    if (fileSystem.isLustre() && presenceAsOf != null) {
      followTargets(tick);
    }
  }

  private boolean isPresenceDue(boolean endIsExpected, Tick tick) {
    Duration rest = Target.readingInterval(Duration.ZERO, lastTargets.size());
    if (endIsExpected && !flush.isWriting()) {
      // To list the targets costs a tenth of reading them.
      return tick.hasReached(lastTry.plus(rest.dividedBy(10))) && eager.isDue(tick);
    }
    return tick.hasReached(lastTry.plus(WHILE_MOUNTED).plus(rest.multipliedBy(4)));
  }

  private void followTargets(Tick tick) {
    Call<List<Target>> whole = targets.take().orElse(null);
    if (whole != null) {
      targetsAsOf = whole.started();
      if (whole.value().isPresent()) {
        lastTargets = whole.value().get();
        proof.sawTargets(lastTargets, tick.now());
        flush.saw(lastTargets, whole.started());
      }
    }
    dirtyBytes
        .take()
        .filter(read -> !hasTargetsSince(read.started()))
        .ifPresent(read -> read.value().ifPresent(found -> flush.saw(found, read.started())));
    Moment due = flush.nextReading();
    boolean isDue = !hasTargetsSince(due) && tick.hasReached(due);
    if (isDue && !isWholeReadingFresh(tick.now())) {
      targetsWantedSince = targetsWantedSince.orLater(due);
    }
    if (!hasTargetsSince(targetsWantedSince)) {
      targets.ask(tick, () -> actions.readTargets(proof.targetNames()));
    } else if (isDue) {
      dirtyBytes.ask(tick, () -> actions.readDirtyBytes(lastTargets));
    }
  }

  /** A whole reading takes four files of each target, and a flush mostly needs only one. */
  private boolean isWholeReadingFresh(Moment now) {
    Duration rest = Target.readingInterval(Duration.ZERO, lastTargets.size());
    return flush.needsOnlyDirtyBytes()
        && hasTargetsSince(now.minus(rest.multipliedBy(DIRTY_READINGS_PER_WHOLE)));
  }

  private void accept(Call<Presence> call, Moment now) {
    problem = call.problem();
    lastTry = now;
    eager.looked(now);
    call.value()
        .ifPresent(
            reading -> {
              proof.saw(reading, now);
              presenceAsOf = call.started();
            });
  }

  /** Something has been done that may have ended it. */
  void expectChange(Moment now) {
    eager.changed(now);
  }

  void readTargets(Moment now) {
    targetsWantedSince = now;
  }

  boolean hasTargetsSince(Moment moment) {
    return targetsAsOf != null && !targetsAsOf.isBefore(moment);
  }

  boolean hasPresenceSince(Moment moment) {
    return presenceAsOf != null && !presenceAsOf.isBefore(moment);
  }

  /** Why the latest reading failed, if it did. */
  Optional<String> problem() {
    return problem;
  }
}
