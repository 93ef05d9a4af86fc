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
final class Evidence {
  private static final Duration SOONEST = Duration.ofNanos(200_000);
  private static final Duration LATEST = Duration.ofMillis(50);
  private static final Duration WHILE_MOUNTED = Duration.ofMillis(250);

  private final Actions actions;
  private final Proof proof;
  private final Flush flush;
  private final Probe<Presence> presence = new Probe<>();
  private final Probe<List<Target>> targets = new Probe<>();
  private final Pace eager;
  private @Nullable Moment presenceAsOf;
  private @Nullable Moment targetsAsOf;
  private Moment targetsWantedSince;
  private Moment lastTry;
  private Optional<String> problem = Optional.empty();

  Evidence(Actions actions, Proof proof, Flush flush, Moment now) {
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
    if (!presence.isIdle()
        || (endIsExpected ? eager.isDue(tick) : tick.hasReached(lastTry.plus(WHILE_MOUNTED)))) {
      presence.ask(tick, () -> actions.readPresence(fileSystem));
    }
    Optional<Call<List<Target>>> read = targets.take();
    if (read.isPresent()) {
      Moment begun = read.get().started();
      targetsAsOf = begun;
      read.get()
          .value()
          .ifPresent(
              found -> {
                proof.sawTargets(found, tick.now());
                flush.saw(found, begun);
              });
    }
    if (tick.hasReached(flush.nextReading())) {
      targetsWantedSince = targetsWantedSince.orLater(flush.nextReading());
    }
    if (fileSystem.isLustre() && presenceAsOf != null && !hasTargetsSince(targetsWantedSince)) {
      targets.ask(tick, () -> actions.readTargets(proof.targetNames()));
    }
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
