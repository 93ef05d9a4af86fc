package lustreguard.release;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import lustreguard.record.Step;
import lustreguard.scheduler.Interruption;
import lustreguard.scheduler.Workload;
import lustreguard.state.Progress;
import lustreguard.state.SavedJobs;
import lustreguard.time.Tick;
import org.jspecify.annotations.Nullable;

/** One release's dealings with the scheduler: the {@link Handover}, and what comes after it. */
final class Jobs {
  private final Shared shared;
  private final Interruption why;
  private final Handover handover;
  private @Nullable JobWatch watch;
  private @Nullable FollowUp followUp;
  private boolean hasLetGo;

  Jobs(Shared shared, Interruption why, Succession succession, boolean tellScheduler) {
    this.shared = shared;
    this.why = why;
    Optional<Progress> resumed = succession.ifResumed();
    Optional<SavedJobs> earlier = resumed.flatMap(Progress::savedJobs);
    if (earlier.isEmpty() && !tellScheduler) {
      earlier = Optional.of(new SavedJobs(Workload.NONE, null, false));
    }
    handover = new Handover(shared, why, earlier, resumed.map(Progress::steps).orElse(List.of()));
    succession
        .saved()
        .flatMap(Progress::savedJobs)
        .filter(SavedJobs::asked)
        .ifPresent(
            saved -> saved.workload().steps().forEach(it -> shared.asked.addAll(it.processes())));
  }

  /** Before the file systems' turns. */
  void advance(Tick tick, boolean canSave) {
    handover.advance(tick, canSave);
    if (!shared.isHandedOver) {
      return;
    }
    if (watch == null || followUp == null) {
      watch = new JobWatch(shared, tick.now());
      followUp = new FollowUp(shared, why, tick.now());
    }
    watch.watch(tick);
    followUp.advance(tick, watch.isAnyRunning());
  }

  /** After them. */
  void askTheRest(Tick tick, boolean hasLooked) {
    if (watch != null) {
      watch.ask(tick, hasLooked);
    }
  }

  boolean areRunning() {
    return watch != null && watch.isAnyRunning();
  }

  boolean isReadyForTheRecord(Tick tick) {
    return watch != null
        && watch.hasAsked(tick)
        && requireNonNull(followUp).isReadyForTheRecord(tick);
  }

  /** Starts nothing more, and leaves no daemon paused. Returns whether its calls have ended. */
  boolean stop(Tick tick) {
    boolean still = handover.isStill(tick) && (followUp == null || followUp.isStill(tick));
    if (still && !hasLetGo) {
      hasLetGo = true;
      shared.actions.letGoOfAll();
    }
    return still;
  }

  List<Step> steps() {
    return handover.steps();
  }

  Optional<SavedJobs> saved() {
    return handover.saved(watch != null && watch.hasChosen());
  }
}
