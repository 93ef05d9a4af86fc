package lustreguard.jobs;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import lustreguard.scheduler.Interruption;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.Scheduler;
import lustreguard.state.SavedJob;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import org.jspecify.annotations.Nullable;

/** Leaves each job's owner a note of the eviction, with the scheduler. Nothing depends on it. */
final class OwnerNotes {
  private static final Duration WAITED_FOR = Duration.ofMillis(700);
  private static final int MOST_TRIES = 3;

  private final Context context;
  private final Interruption why;
  // What each was like at its last try. A job that has just ended takes no note until its requeue.
  private final Map<NodeJob, Job> tried = new HashMap<>();
  private final Map<NodeJob, Integer> tries = new HashMap<>();
  private List<NodeJob> telling = List.of();
  private @Nullable Call<Boolean> call;

  OwnerNotes(Context context, Interruption why) {
    this.context = context;
    this.why = why;
  }

  void advance(Tick tick) {
    if (call != null && call.isSettled(tick, NodeDrain.PATIENCE)) {
      boolean isTold = call.value().isPresent();
      telling.forEach(job -> job.isOwnerTold = isTold);
      context.saver().changed();
      call = null;
    }
    if (call != null || !context.node().isClosed() || context.node().scheduler().isEmpty()) {
      return;
    }
    telling = context.jobs().all().stream().filter(this::isDue).toList();
    if (!telling.isEmpty()) {
      Scheduler scheduler = context.scheduler();
      List<Job> jobs = telling.stream().map(NodeJob::facts).toList();
      telling.forEach(job -> tried.put(job, job.facts()));
      telling.forEach(job -> tries.merge(job, 1, Integer::sum));
      call =
          context
              .actions()
              .ask(
                  deadline -> {
                    scheduler.tellOwners(jobs, why, deadline);
                    return true;
                  });
      tick.wakeAt(tick.now().plus(NodeDrain.PATIENCE));
    }
  }

  private boolean isDue(NodeJob job) {
    return !job.isOwnerTold
        && job.latest.isPresent()
        && (job.isListed() || job.requeue == SavedJob.Requeue.REQUEUED)
        && !job.facts().equals(tried.get(job))
        && tries.getOrDefault(job, 0) < MOST_TRIES;
  }

  boolean areSettled(Tick tick) {
    return call == null || call.isSettled(tick, WAITED_FOR);
  }
}
