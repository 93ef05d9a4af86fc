package lustreguard.release;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;
import lustreguard.events.Event;
import lustreguard.journal.Log;
import lustreguard.state.Progress;
import lustreguard.state.SavedJobs;
import lustreguard.state.Saver;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import org.jspecify.annotations.Nullable;

/**
 * Lets one process release at a time, so that no job gets two SIGTERMs. Neither a dead disk nor a
 * process that hangs with the lock can hold a release up for longer than it would have waited.
 */
final class ReleaseLock {
  private static final Duration RETRY = Duration.ofMillis(50);

  private final Actions actions;
  private final Log log;
  private @Nullable Call<Actions.Claim> claim;
  private Optional<Progress> saved;
  private boolean waited;
  private boolean left;

  /** Takes the progress as this process last knew it, for when the disk does not answer. */
  ReleaseLock(Actions actions, Optional<Progress> remembered, Log log) {
    this.actions = actions;
    this.log = log;
    saved = remembered;
  }

  /** What to take over, once this process may go ahead. */
  Optional<PreviousRelease> enter(Tick tick, Moment waitUntil, Predicate<Event> isStillListed) {
    if (claim == null) {
      claim = actions.claim();
    }
    if (!claim.isSettled(tick, Saver.PATIENCE)) {
      return Optional.empty();
    }
    Optional<Actions.Claim> answer = claim.value();
    // With a full disk nothing was saved, and what this process remembers is all that there is.
    saved = answer.flatMap(Actions.Claim::saved).or(() -> saved);
    if (answer.filter(found -> !found.granted()).isPresent()) {
      if (!waited) {
        waited = true;
        log.info("another process is releasing: waiting for it");
      }
      if (!tick.hasReached(waitUntil)) {
        if (tick.hasReached(claim.started().plus(RETRY))) {
          claim = null;
          return enter(tick, waitUntil, isStillListed);
        }
        return Optional.empty();
      }
      log.warn("the other process has not finished, so this one goes on beside it");
    }
    return Optional.of(
        new PreviousRelease(
            saved,
            saved.filter(progress -> isStillListed.test(progress.event())).isPresent(),
            waited));
  }

  /** When the process that has the lock warned the jobs, if it did. */
  Optional<Moment> warnedAt() {
    return saved.flatMap(Progress::savedJobs).flatMap(SavedJobs::warnedAt);
  }

  /** Whether the disk has been waited for already. */
  boolean isDiskSilent() {
    return claim != null && !claim.isDone();
  }

  /** Lets the next process in. Call it on every turn from then on: the claim may answer late. */
  void leave() {
    if (!left && claim != null && claim.isDone()) {
      left = true;
      actions.unlock();
    }
  }
}
