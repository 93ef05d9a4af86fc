package lustreguard.jobs;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import lustreguard.linux.Disposition;
import lustreguard.linux.ProcessId;
import lustreguard.linux.SignalTarget;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.Scheduler;
import lustreguard.scheduler.Warning;
import lustreguard.state.SavedJob;
import lustreguard.time.GracePeriod;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import org.jspecify.annotations.Nullable;

/** Moves each warned job on to its SIGTERM, when it has finished or its time is over. */
final class WarningClocks {
  private static final Duration ASK_THE_CONTROLLER = Duration.ofMillis(250);
  // A script may have a last step once its ranks have saved, such as a rename.
  private static final Duration AFTER_THE_SAVERS = Duration.ofSeconds(1);

  private final Context context;
  private final GroupExitWatch<NodeJob> tasks;
  private final GroupExitWatch<NodeJob> savers;
  private final Map<NodeJob, Map<ProcessId, SignalTarget>> prepared = new HashMap<>();
  // The jobs whose clocks run, each with when it was last seen to be saving.
  private final Map<NodeJob, Optional<Moment>> running = new LinkedHashMap<>();
  private final Set<NodeJob> endedElsewhere = new HashSet<>();
  private List<NodeJob> askedAfter = List.of();
  private @Nullable Call<Map<String, Job>> look;
  private Moment nextLook;

  WarningClocks(Context context, Moment now) {
    this.context = context;
    tasks = new GroupExitWatch<>(context.actions(), context.signalled(), now);
    savers = new GroupExitWatch<>(context.actions(), context.signalled(), now);
    nextLook = now;
  }

  /** Takes what its processes will do with the warning. */
  void prepare(NodeJob job, Map<ProcessId, SignalTarget> targets) {
    prepared.put(job, targets);
  }

  void start(NodeJob job, Tick tick) {
    start(job, requireNonNull(prepared.remove(job)), tick);
  }

  void start(NodeJob job, Map<ProcessId, SignalTarget> targets, Tick tick) {
    Warning warning = job.warning.orElseThrow();
    List<ProcessId> maySave = new ArrayList<>();
    for (ProcessId id : warning.targetsAmong(job.steps)) {
      SignalTarget target = targets.get(id);
      if (target == null) {
        maySave.add(id);
      } else if (target.disposition() == Disposition.HANDLED) {
        maySave.add(id);
        SignalledProcess process = context.signalled().of(id);
        process.handledWarning = true;
        process.isUnwitnessed = false;
        process.disposition = warning.isSigterm() ? Disposition.HANDLED : process.disposition;
      }
    }
    savers.add(job, maySave, tick);
    tasks.add(job, job.steps.stream().flatMap(step -> step.tasks().stream()).toList(), tick);
    running.put(job, Optional.empty());
  }

  void advance(Tick tick) {
    tasks.advance(tick);
    savers.advance(tick);
    askAfterThoseElsewhere(tick);
    GracePeriod period = context.actions().options().checkpoint();
    for (NodeJob job : List.copyOf(running.keySet())) {
      Moment warned = requireNonNull(job.warnedAt);
      boolean hasFinished = !tasks.isRunning(job) && !mayRunElsewhere(job);
      if (hasFinished
          || tick.hasReached(context.budget().warningEndWhileSaving(warned, period))
          || (!isSaving(job, tick)
              && tick.hasReached(context.budget().warningEnd(warned, period.length())))) {
        if (!hasFinished) {
          context.log().info("the time for checkpoints is over for job " + job.listed.handle());
        }
        running.remove(job);
        tasks.remove(job);
        savers.remove(job);
        job.enter(SavedJob.Phase.READING, tick.now());
      }
    }
  }

  private boolean mayRunElsewhere(NodeJob job) {
    return job.script().isEmpty() && !endedElsewhere.contains(job);
  }

  /**
   * A warning that went to other nodes alone cannot be judged here, and the job has outlived it.
   */
  private boolean isSaving(NodeJob job, Tick tick) {
    if (savers.isRunning(job) || job.warning.orElseThrow().targetsAmong(job.steps).isEmpty()) {
      running.put(job, Optional.of(tick.now()));
      return true;
    }
    return requireNonNull(running.get(job))
        .filter(last -> !tick.hasReached(last.plus(AFTER_THE_SAVERS)))
        .isPresent();
  }

  private void askAfterThoseElsewhere(Tick tick) {
    if (look != null && look.isSettled(tick, NodeDrain.PATIENCE)) {
      for (NodeJob job : look.value().isPresent() ? askedAfter : List.<NodeJob>of()) {
        Job now = look.value().orElseThrow().get(job.id);
        if (now == null || now.state() != Job.State.RUNNING || job.isRequeuedAccordingTo(now)) {
          endedElsewhere.add(job);
        }
      }
      // In a long queue a look is long, and the controller has other work.
      nextLook = tick.now().plus(ASK_THE_CONTROLLER).plus(tick.now().since(look.started()));
      look = null;
    }
    if (look != null || running.isEmpty() || context.node().scheduler().isEmpty()) {
      return;
    }
    askedAfter =
        running.keySet().stream()
            .filter(job -> !tasks.isRunning(job) && mayRunElsewhere(job))
            .toList();
    if (!askedAfter.isEmpty() && tick.hasReached(nextLook)) {
      Scheduler scheduler = context.scheduler();
      List<Job> jobs = askedAfter.stream().map(job -> job.listed).toList();
      look = context.actions().ask(deadline -> scheduler.look(jobs, deadline));
      tick.wakeAt(tick.now().plus(NodeDrain.PATIENCE));
    }
  }
}
