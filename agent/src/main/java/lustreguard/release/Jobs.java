package lustreguard.release;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import lustreguard.record.Closure;
import lustreguard.record.Step;
import lustreguard.scheduler.Interruption;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.Workload;
import lustreguard.state.Progress;
import lustreguard.state.SavedJobs;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import org.jspecify.annotations.Nullable;

/** One release's dealings with the scheduler: the {@link Handover}, and what comes after it. */
final class Jobs {
  private final Shared shared;
  private final Interruption why;
  private final Handover handover;
  private final JobWatch watch;
  private final Map<String, String> earlierFates = new HashMap<>();
  private @Nullable FollowUp followUp;
  private final List<String> earlierAsked = new ArrayList<>();
  private boolean hasLetGo;

  Jobs(Shared shared, Interruption why, Succession succession, boolean tellScheduler, Moment now) {
    this.shared = shared;
    this.why = why;
    watch = new JobWatch(shared, now);
    Optional<Progress> resumed = succession.ifResumed();
    Optional<SavedJobs> earlier = resumed.flatMap(Progress::savedJobs);
    if (earlier.isEmpty() && !tellScheduler) {
      earlier = Optional.of(new SavedJobs(Workload.NONE, null, false, List.of()));
    }
    handover = new Handover(shared, why, earlier, resumed.map(Progress::steps).orElse(List.of()));
    succession.saved().flatMap(Progress::savedJobs).ifPresent(this::inherit);
    resumed.ifPresent(
        progress ->
            progress.scheduler().jobs().forEach(job -> earlierFates.put(job.id(), job.fate())));
  }

  private void inherit(SavedJobs saved) {
    for (JobStep step : saved.workload().steps()) {
      if (saved.wasAsked(step)) {
        shared.asked.addAll(step.processes());
        earlierAsked.add(step.job());
      }
      if (saved.warnedNanos() != null || saved.workload().isHandedOver(step.job())) {
        step.processes().forEach(shared.signalled::inherit);
      }
    }
  }

  /** Before the file systems' turns. */
  void advance(Tick tick, boolean canSave) {
    handover.advance(tick, canSave);
    watch.watch(tick);
    if (!shared.isHandedOver()) {
      return;
    }
    if (followUp == null) {
      followUp = new FollowUp(shared, why, tick.now());
    }
    followUp.advance(tick, watch.isAnyRunning());
  }

  /** After them. */
  void askTheRest(Tick tick, boolean hasLooked) {
    watch.ask(tick, hasLooked);
  }

  boolean areRunning() {
    return watch.isAnyRunning();
  }

  boolean isReadyForTheRecord(Tick tick) {
    return followUp != null && watch.hasAsked(tick) && followUp.isReadyForTheRecord(tick);
  }

  Closure closure() {
    Map<String, String> fates = new HashMap<>(earlierFates);
    shared.signalled.fatesOfJobs().forEach((job, fate) -> fates.put(job, fate.label()));
    return shared.workload.closure(job -> fates.getOrDefault(job, ""));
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
    return handover.saved(
        watch.hasChosenAll(),
        Stream.concat(earlierAsked.stream(), watch.chosenJobs().stream()).distinct().toList());
  }
}
