package lustreguard.jobs;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import lustreguard.journal.Log;
import lustreguard.scheduler.Interruption;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.Scheduler;
import lustreguard.state.SavedJobs;
import lustreguard.state.Saver;
import lustreguard.text.Text;
import lustreguard.time.Moment;
import lustreguard.time.Pace;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import org.jspecify.annotations.Nullable;

/**
 * Finds the scheduler, closes the node and lists its jobs. What is not answered at first is tried
 * again for as long as the VM lasts, while the release goes on.
 */
final class NodeDrain {
  /** A call may also wait for a core. Only one that is stuck takes this long. */
  static final Duration PATIENCE = Scheduler.LIMIT.plusMillis(500);

  private static final Duration KEEP_CLOSED_EVERY = Duration.ofSeconds(3);

  private final JobActions actions;
  private final Interruption why;
  private final Duration forListing;
  private final Saver saver;
  private final Log log;
  private final Pace retries;
  private String name;
  private SavedJobs.Node state;
  private String note;
  private @Nullable Scheduler scheduler;
  private boolean canHoldSignals;
  private @Nullable Call<JobActions.Found> finding;
  private @Nullable Call<Scheduler.Closing> closing;
  private @Nullable Call<List<Job>> listing;
  private @Nullable Call<Boolean> reclosing;
  private @Nullable Call<List<Job>> untaken;
  private boolean isListed;
  private boolean hasFailed;

  /** Takes what the notice can afford for a slow list of the jobs, beyond the usual second. */
  NodeDrain(
      JobActions actions,
      Interruption why,
      Duration spare,
      Optional<SavedJobs> earlier,
      Saver saver,
      Log log,
      Moment now) {
    this.actions = actions;
    this.why = why;
    forListing = Scheduler.LIMIT.dividedBy(2).plus(spare);
    this.saver = saver;
    this.log = log;
    retries = new Pace(Duration.ofMillis(50), Duration.ofSeconds(5), now);
    name = earlier.map(SavedJobs::scheduler).orElse("none");
    state = earlier.map(SavedJobs::node).orElse(SavedJobs.Node.OPEN);
    note = earlier.map(SavedJobs::note).orElse("");
  }

  void advance(Tick tick) {
    if (state == SavedJobs.Node.LEFT_ALONE) {
      return;
    }
    if (scheduler == null) {
      find(tick);
    }
    Scheduler found = scheduler;
    if (found != null && state == SavedJobs.Node.OPEN) {
      close(found, tick);
    }
    if (found != null && isClosed()) {
      list(found, tick);
      keepClosed(found, tick);
    }
  }

  private void find(Tick tick) {
    if (finding == null && retries.isDue(tick)) {
      finding = actions.findScheduler();
    }
    if (finding == null || !finding.isSettled(tick, Scheduler.LIMIT)) {
      return;
    }
    Optional<JobActions.Found> found = finding.value();
    String problem = found.map(JobActions.Found::problem).orElse(problemOf(finding));
    finding = null;
    found.flatMap(JobActions.Found::kind).ifPresent(kind -> name = Text.label(kind));
    scheduler = found.flatMap(JobActions.Found::scheduler).orElse(null);
    canHoldSignals = found.filter(JobActions.Found::canHoldSignals).isPresent();
    if (!problem.isEmpty()) {
      failed(problem, tick);
    } else if (scheduler == null && state == SavedJobs.Node.OPEN) {
      state = SavedJobs.Node.LEFT_ALONE;
      note = "";
    } else if (scheduler == null) {
      failed("it has gone", tick);
    }
  }

  private void close(Scheduler found, Tick tick) {
    if (closing == null && retries.isDue(tick)) {
      closing = actions.ask(deadline -> found.close(why, deadline));
    }
    if (closing == null || !closing.isSettled(tick, PATIENCE)) {
      return;
    }
    Call<Scheduler.Closing> ended = closing;
    closing = null;
    if (ended.value().isEmpty()) {
      failed(problemOf(ended), tick);
      return;
    }
    state = ended.value().get().closed() ? SavedJobs.Node.CLOSED : SavedJobs.Node.LEFT_ALONE;
    note = ended.value().get().note();
    String more = note.isEmpty() ? "" : "; " + note;
    log.info(
        isClosed()
            ? "told " + name + ": the node is closed" + more
            : "left " + name + " alone" + more);
    saver.changed();
  }

  private void list(Scheduler found, Tick tick) {
    if (listing == null && !isListed && retries.isDue(tick)) {
      listing = actions.ask(hasFailed ? Scheduler.LIMIT : forListing, found::list);
    }
    if (listing == null || !listing.isSettled(tick, forListing.plus(PATIENCE))) {
      return;
    }
    isListed = listing.value().isPresent();
    if (isListed) {
      untaken = listing;
    } else {
      failed(problemOf(listing), tick);
    }
    listing = null;
  }

  private void keepClosed(Scheduler found, Tick tick) {
    if (!found.kind().mayBeReopened()
        || (reclosing != null && !tick.hasReached(reclosing.started().plus(KEEP_CLOSED_EVERY)))) {
      return;
    }
    reclosing =
        actions.ask(
            deadline -> {
              if (found.keepClosed(why, deadline)) {
                log.warn("the node had been opened, and is closed again");
              }
              return true;
            });
    tick.wakeAt(tick.now().plus(KEEP_CLOSED_EVERY));
  }

  static String problemOf(Call<?> call) {
    return call.problem().orElse("no answer in time");
  }

  /** Says so the first time, whichever request it was. */
  void complain(String problem) {
    if (!hasFailed) {
      hasFailed = true;
      log.warn(
          "could not tell the scheduler ("
              + name
              + "), so its jobs may fail instead of being requeued: "
              + problem);
    }
  }

  private void failed(String problem, Tick tick) {
    note = isClosed() ? note : problem;
    complain(problem);
    retries.looked(tick.now());
    retries.isDue(tick);
  }

  /** The list of the node's jobs, once. */
  Optional<Call<List<Job>>> takeListing() {
    Optional<Call<List<Job>>> taken = Optional.ofNullable(untaken);
    untaken = null;
    return taken;
  }

  /** Whether the jobs have been listed, or the first try has shown that they will not be soon. */
  boolean hasHadItsTry() {
    return isListed || hasFailed || state == SavedJobs.Node.LEFT_ALONE;
  }

  boolean isListed() {
    return isListed;
  }

  /** Empty too if the node is to be left alone. */
  Optional<Scheduler> scheduler() {
    return Optional.ofNullable(scheduler).filter(found -> state != SavedJobs.Node.LEFT_ALONE);
  }

  boolean canHoldSignals() {
    return canHoldSignals;
  }

  boolean isClosed() {
    return state == SavedJobs.Node.CLOSED || isCleared();
  }

  boolean isCleared() {
    return state == SavedJobs.Node.CLEARED;
  }

  void cleared() {
    state = SavedJobs.Node.CLEARED;
    saver.changed();
  }

  /** Whether no call of its own is under way, which could close a node that is being reopened. */
  boolean isStill(Tick tick) {
    return (closing == null || closing.isSettled(tick, PATIENCE))
        && (reclosing == null || reclosing.isSettled(tick, PATIENCE));
  }

  String name() {
    return name;
  }

  SavedJobs.Node state() {
    return state;
  }

  String note() {
    return note;
  }
}
