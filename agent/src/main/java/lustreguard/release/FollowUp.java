package lustreguard.release;

import java.time.Duration;
import lustreguard.scheduler.Interruption;
import lustreguard.scheduler.Schedulers;
import lustreguard.scheduler.Workload;
import lustreguard.time.Moment;
import lustreguard.time.Pace;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import org.jspecify.annotations.Nullable;

/**
 * What is left to do with the scheduler for as long as the VM lasts: a requeue that it did not
 * take, an answer that it owes, and a node that must stay closed. The release waits for none of it.
 */
final class FollowUp {
  private static final Duration PATIENCE = Schedulers.LIMIT.plusMillis(500);
  private static final Duration KEEP_CLOSED_EVERY = Duration.ofSeconds(3);
  private static final Duration WAIT_FOR_THE_RECORD = Duration.ofSeconds(1);

  private final Shared shared;
  private final Interruption why;
  private final Pace pace;
  private @Nullable Call<Workload> call;
  private @Nullable Call<Boolean> closing;
  private @Nullable Moment recordWantedSince;

  FollowUp(Shared shared, Interruption why, Moment now) {
    this.shared = shared;
    this.why = why;
    pace = new Pace(Duration.ofMillis(50), Duration.ofSeconds(5), now);
  }

  void advance(Tick tick, boolean jobsAreRunning) {
    if (call != null && call.isSettled(tick, PATIENCE)) {
      Workload later = call.value().orElse(shared.workload);
      if (!later.equals(shared.workload)) {
        shared.workload = later;
        shared.saver.changed();
      }
      call = null;
      pace.looked(tick.now());
    }
    Workload workload = shared.workload;
    // A requeue brings the scheduler's SIGTERM, and those that still run have had the agent's.
    boolean isWanted =
        workload.stage() == Workload.Stage.OWED ? !jobsAreRunning : workload.hasUnconfirmed();
    if (call == null && isWanted && pace.isDue(tick)) {
      call = shared.actions.askScheduler(jobs -> jobs.followUp(workload, why, shared.log));
      tick.wakeAt(tick.now().plus(PATIENCE));
    }
    if (workload.needsKeepingClosed()
        && (closing == null || tick.hasReached(closing.started().plus(KEEP_CLOSED_EVERY)))) {
      closing = shared.actions.keepClosed(why, shared.log);
      tick.wakeAt(tick.now().plus(KEEP_CLOSED_EVERY));
    }
  }

  /** qrerun answers only once its job has ended, which may be just before the outcome. */
  boolean isReadyForTheRecord(Tick tick) {
    if (!shared.workload.hasUnconfirmed()) {
      return true;
    }
    if (recordWantedSince == null) {
      recordWantedSince = tick.now();
      pace.changed(tick.now());
      tick.wakeAt(tick.now());
    }
    return tick.hasReached(recordWantedSince.plus(WAIT_FOR_THE_RECORD));
  }

  /** Whether no call of its own is under way, which could close a node that is being reopened. */
  boolean isStill(Tick tick) {
    return (call == null || call.isSettled(tick, PATIENCE))
        && (closing == null || closing.isSettled(tick, PATIENCE));
  }
}
