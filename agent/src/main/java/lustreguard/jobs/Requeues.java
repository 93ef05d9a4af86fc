package lustreguard.jobs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import lustreguard.scheduler.Answer;
import lustreguard.scheduler.Interruption;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.Scheduler;
import lustreguard.scheduler.SchedulerKind;
import lustreguard.scheduler.Submission;
import lustreguard.state.SavedJob;
import lustreguard.time.Moment;
import lustreguard.time.Pace;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import org.jspecify.annotations.Nullable;

/**
 * Has each job queued exactly once, and in the end the node cleared. It goes in rounds of a look
 * and an order, so that an order which failed, or whose answer was lost, is neither taken for done
 * nor given twice.
 */
final class Requeues {
  private static final Duration FRESH_ENOUGH = Duration.ofSeconds(8);
  // A scheduler gives whole seconds. With more, an earlier job could pass for a successor.
  private static final Duration RESOLUTION = Duration.ofSeconds(1);
  private static final Duration FOR_ITS_OWN_EXIT = Duration.ofMillis(1500);

  private record Scan(Map<String, Job> jobs, List<Submission> submissions) {}

  /** What a job needs next. */
  private enum Order {
    NONE,
    REQUEUE,
    /** It has a successor. */
    FORBID,
    FINISH,
    CLEAR_NODE
  }

  private record Request(Order order, List<NodeJob> jobs, Call<Map<String, Answer>> call) {}

  private final Context context;
  private final Interruption why;
  private final OwnerNotes notes;
  private final Pace pace;
  // Those with a successor that the scheduler can no longer requeue, each with since when.
  private final Map<NodeJob, Moment> leaving = new HashMap<>();
  private final Set<NodeJob> searchedForSuccessor = new HashSet<>();
  private final Set<NodeJob> met = new HashSet<>();
  private final List<String> news = new ArrayList<>();
  private List<NodeJob> lookedAt = List.of();
  private @Nullable Call<Scan> look;
  private @Nullable Request request;
  private @Nullable Moment failingSince;
  private boolean mayClear = true;

  Requeues(Context context, Interruption why, OwnerNotes notes, Moment now) {
    this.context = context;
    this.why = why;
    this.notes = notes;
    pace = new Pace(Duration.ofMillis(20), Duration.ofSeconds(5), now);
  }

  void advance(Tick tick) {
    if (look != null && look.isSettled(tick, NodeDrain.PATIENCE)) {
      accept(look, tick.now());
      look = null;
    }
    if (request != null && request.call().isSettled(tick, NodeDrain.PATIENCE)) {
      accept(request, tick.now());
      request = null;
    }
    if (look == null
        && request == null
        && context.actions().options().requeue()
        && context.node().isClosed()
        && context.node().scheduler().isPresent()) {
      begin(context.scheduler(), tick);
    }
    if (!news.isEmpty()) {
      context.log().info("told " + context.node().name() + ": " + String.join("; ", news));
      news.clear();
    }
  }

  private void begin(Scheduler scheduler, Tick tick) {
    List<NodeJob> open = context.jobs().all().stream().filter(NodeJob::awaitsScheduler).toList();
    if (met.addAll(open)) {
      pace.changed(tick.now());
    }
    Map<Order, List<NodeJob>> orders = new EnumMap<>(Order.class);
    List<NodeJob> stale = new ArrayList<>();
    for (NodeJob job : open) {
      if (isFresh(job, tick.now())) {
        orders.computeIfAbsent(judge(job, scheduler.kind()), unused -> new ArrayList<>()).add(job);
      } else {
        stale.add(job);
      }
    }
    boolean isClearing =
        mayClearNode(tick) && stale.stream().noneMatch(job -> job.firstSignalAt != null);
    if (!isClearing && !isAboutToClear()) {
      // Other jobs need the node for now, so those that can go by themselves do.
      List<NodeJob> alone = new ArrayList<>(orders.getOrDefault(Order.CLEAR_NODE, List.of()));
      alone.removeIf(
          job ->
              !job.facts().rerunnable()
                  || (needsTheNodeCleared(job) && job.steps.isEmpty() && job.warnedAt == null));
      orders.computeIfAbsent(Order.REQUEUE, unused -> new ArrayList<>()).addAll(alone);
    }
    List<NodeJob> unsettled = open.stream().filter(NodeJob::awaitsScheduler).toList();
    if ((unsettled.isEmpty() && !isClearing)
        || !pace.isDue(tick)
        || !context.saver().isSettled(tick)) {
      return;
    }
    for (Order order : List.of(Order.FORBID, Order.REQUEUE, Order.FINISH)) {
      List<NodeJob> jobs = orders.getOrDefault(order, List.of());
      if (!jobs.isEmpty()) {
        give(order, jobs, scheduler, tick);
        return;
      }
    }
    if (isClearing && mayClearNode(tick)) {
      give(Order.CLEAR_NODE, orders.getOrDefault(Order.CLEAR_NODE, List.of()), scheduler, tick);
      return;
    }
    // The scheduler is at work on these, so the last look is out of date.
    orders.getOrDefault(Order.NONE, List.of()).stream()
        .filter(NodeJob::awaitsScheduler)
        .forEach(stale::add);
    if (!stale.isEmpty() && context.node().isListed()) {
      lookAt(stale, scheduler, tick);
    }
  }

  /** A job that has been signalled may have exited, requeued itself or submitted its successor. */
  private boolean isFresh(NodeJob job, Moment now) {
    if (job.seenAt == null) {
      return false;
    }
    return now.isBefore(job.seenAt.plus(FRESH_ENOUGH))
        && (job.firstSignalAt == null || searchedForSuccessor.contains(job));
  }

  /** Settles it if nothing is left to do. */
  private Order judge(NodeJob job, SchedulerKind kind) {
    Job now = job.latest.orElse(null);
    if (now == null) {
      return settle(job, SavedJob.Requeue.NOT_REQUEUED);
    }
    if (now.state() == Job.State.HELD || now.state() == Job.State.REQUEUEING) {
      accepted(job);
      return now.state() == Job.State.HELD || job.endedAt != null ? Order.FINISH : Order.NONE;
    }
    if (job.isRequeuedAccordingTo(now)) {
      job.isSignalledByScheduler = true;
      return settle(job, SavedJob.Requeue.REQUEUED);
    }
    if (!job.successor.isEmpty()) {
      return now.state() == Job.State.RUNNING && now.rerunnable()
          ? Order.FORBID
          : settle(job, SavedJob.Requeue.NOT_REQUEUED);
    }
    // One that was ending as the notice came is not in the list.
    boolean wasInterrupted =
        job.firstSignalAt != null
            && now.rerunnable()
            && (job.isListed() || job.script().isPresent());
    return switch (now.state()) {
      case RUNNING -> forRunning(job, now, kind);
      case EXITED -> wasInterrupted ? Order.REQUEUE : settle(job, SavedJob.Requeue.NOT_REQUEUED);
      default -> {
        job.isSignalledByScheduler |= job.firstSignalAt == null;
        yield now.state() == Job.State.COMPLETING && wasInterrupted
            ? Order.NONE
            : settle(job, SavedJob.Requeue.NOT_REQUEUED);
      }
    };
  }

  private Order forRunning(NodeJob job, Job now, SchedulerKind kind) {
    boolean awaitsClearing = kind.failsJobsWithTheirNode() && !context.node().isCleared();
    if (!now.rerunnable() || (kind.failsJobsWithTheirNode() && needsTheNodeCleared(job))) {
      // Once the node is cleared, one that still runs has asked to outlive it.
      return awaitsClearing ? Order.CLEAR_NODE : settle(job, SavedJob.Requeue.NOT_REQUEUED);
    }
    // Clearing would take only a part of a job on several nodes, or leave it without its script.
    return awaitsClearing && now.nodes() == 1 ? Order.CLEAR_NODE : Order.REQUEUE;
  }

  /** Whether it may not be rerun, or may have asked to go on without this node. */
  static boolean needsTheNodeCleared(NodeJob job) {
    Job facts = job.facts();
    // One that goes on has a node fewer afterwards.
    int nodes = Math.max(job.listed.nodes(), facts.nodes());
    return facts.rerunnable()
        ? nodes > 1 && facts.leader().isEmpty() && job.script().isEmpty()
        : job.phase() == SavedJob.Phase.ORDERING;
  }

  private void accepted(NodeJob job) {
    job.isSignalledByScheduler = true;
    if (job.requeue == SavedJob.Requeue.DUE) {
      job.requeue = SavedJob.Requeue.ACCEPTED;
      context.saver().changed();
    }
  }

  private Order settle(NodeJob job, SavedJob.Requeue end) {
    job.requeue = end;
    context.saver().changed();
    String words = end == SavedJob.Requeue.REQUEUED ? " requeued" : " not requeued";
    boolean isSucceeded = !job.successor.isEmpty() && end != SavedJob.Requeue.REQUEUED;
    news.add(
        "job "
            + job.facts().handle()
            + words
            + (isSucceeded ? ", since it has submitted job " + job.successor : ""));
    return Order.NONE;
  }

  /** Clearing takes every job at once, and so waits for the last. */
  private boolean mayClearNode(Tick tick) {
    if (!mayClear || context.node().isCleared()) {
      return false;
    }
    for (NodeJob job : context.jobs().all()) {
      if (job.requeue == SavedJob.Requeue.NOT_DUE
          || job.phase().compareTo(SavedJob.Phase.ORDERING) < 0
          || isLeaving(job, tick)) {
        return false;
      }
    }
    return true;
  }

  /** Its successor may depend on its exit status, which the scheduler has yet to hear. */
  private boolean isLeaving(NodeJob job, Tick tick) {
    Moment left = leaving.get(job);
    return left != null
        && !tick.hasReached(
            left.orLater(requireNonNullElse(job.endedAt, left)).plus(FOR_ITS_OWN_EXIT));
  }

  /** Whether the jobs that keep it from that are only being read, or having their signals held. */
  private boolean isAboutToClear() {
    return mayClear
        && leaving.isEmpty()
        && context.jobs().all().stream()
            .allMatch(
                job ->
                    job.phase() == SavedJob.Phase.READING
                        || (!Terminations.isBeforeItsTurn(job)
                            && (job.requeue != SavedJob.Requeue.NOT_DUE
                                || !context.pauses().areSettled(job.wantedPauses()))));
  }

  private void give(Order order, List<NodeJob> jobs, Scheduler scheduler, Tick tick) {
    // Accounting takes its copy of the note with the requeue.
    if (!notes.areSettled(tick)) {
      return;
    }
    List<Job> facts = jobs.stream().map(NodeJob::facts).toList();
    JobActions.Request<Map<String, Answer>> action =
        deadline -> {
          switch (order) {
            case REQUEUE -> {
              return scheduler.requeue(facts, deadline);
            }
            case CLEAR_NODE -> {
              return scheduler.clearNode(facts, why, deadline);
            }
            case FORBID -> scheduler.forbidRequeue(facts, deadline);
            default -> scheduler.finishRequeue(facts, deadline);
          }
          return Map.of();
        };
    request = new Request(order, jobs, context.actions().ask(action));
    tick.wakeAt(tick.now().plus(NodeDrain.PATIENCE));
  }

  private void accept(Request ended, Moment now) {
    ended.jobs().forEach(job -> job.seenAt = null);
    if (!succeeded(ended.call(), now)) {
      return;
    }
    if (ended.order() == Order.CLEAR_NODE) {
      context.node().cleared();
      boolean endsJobs = context.scheduler().kind().failsJobsWithTheirNode();
      for (NodeJob job : context.jobs().all()) {
        job.seenAt = null;
        // Also one that the scheduler has been too slow to list.
        job.isSignalledByScheduler |= endsJobs && job.awaitsScheduler() && job.script().isPresent();
      }
    } else if (ended.order() == Order.FINISH) {
      pace.looked(now);
    }
    Map<String, Answer> answers = ended.call().value().orElseThrow();
    for (NodeJob job : ended.jobs()) {
      Answer answer = answers.get(job.id);
      if (ended.order() == Order.FORBID) {
        leaving.put(job, now);
        settle(job, SavedJob.Requeue.NOT_REQUEUED);
      } else if (answer == Answer.REFUSED) {
        settle(job, SavedJob.Requeue.NOT_REQUEUED);
      } else if (answer != null) {
        accepted(job);
        if (answer == Answer.DONE) {
          settle(job, SavedJob.Requeue.REQUEUED);
        }
      }
    }
  }

  private void lookAt(List<NodeJob> jobs, Scheduler scheduler, Tick tick) {
    List<Job> all = jobs.stream().map(NodeJob::facts).toList();
    List<NodeJob> signalled = jobs.stream().filter(this::mayHaveASuccessor).toList();
    List<Job> some = signalled.stream().map(NodeJob::facts).toList();
    Optional<Instant> since =
        signalled.stream()
            .map(job -> requireNonNull(job.firstSignalAt))
            .min(Comparator.naturalOrder());
    lookedAt = jobs;
    look =
        context
            .actions()
            .ask(
                deadline -> {
                  Map<String, Job> found = scheduler.look(all, deadline);
                  // Second, so that whatever was submitted by a job that has exited is there.
                  List<Job> known =
                      some.stream().flatMap(job -> Stream.ofNullable(found.get(job.id()))).toList();
                  return new Scan(
                      found,
                      known.isEmpty()
                          ? List.of()
                          : scheduler.submittedSince(
                              since.orElseThrow().minus(RESOLUTION), known, deadline));
                });
    tick.wakeAt(tick.now().plus(NodeDrain.PATIENCE));
  }

  private boolean mayHaveASuccessor(NodeJob job) {
    return job.firstSignalAt != null
        && job.requeue == SavedJob.Requeue.DUE
        && job.successor.isEmpty();
  }

  private void accept(Call<Scan> ended, Moment now) {
    if (!succeeded(ended, now)) {
      return;
    }
    Scan found = ended.value().orElseThrow();
    boolean isNews = false;
    for (NodeJob job : lookedAt) {
      Optional<Job> latest = Optional.ofNullable(found.jobs().get(job.id));
      isNews |= !searchedForSuccessor.contains(job) || !latest.equals(job.latest);
      job.latest = latest;
      job.seenAt = ended.started();
      searchedForSuccessor.add(job);
    }
    List<Submission> others =
        found.submissions().stream()
            .filter(other -> context.jobs().find(other.id()).isEmpty())
            .toList();
    Successors.among(others, lookedAt.stream().filter(this::mayHaveASuccessor).toList())
        .forEach((id, successor) -> context.jobs().find(id).orElseThrow().successor = successor);
    if (!isNews) {
      pace.looked(now);
    }
  }

  /** One failure, as from a busy controller, is no cause for alarm. */
  private boolean succeeded(Call<?> call, Moment now) {
    if (call.value().isPresent()) {
      failingSince = call.equals(look) ? failingSince : null;
      return true;
    }
    failingSince = requireNonNullElse(failingSince, call.started());
    if (!now.isBefore(failingSince.plus(Scheduler.LIMIT.dividedBy(2)))) {
      context.node().complain(NodeDrain.problemOf(call));
    }
    pace.looked(now);
    return false;
  }

  /** A job has ended, which the scheduler may have been waiting for. */
  void hurry(Moment now) {
    pace.changed(now);
  }

  /** For a node that may be about to be reopened. */
  void leaveTheNode() {
    mayClear = false;
  }

  /** Whether nothing that is due is still to be done. */
  boolean areDone() {
    return !context.actions().options().requeue()
        || (context.jobs().all().stream().noneMatch(job -> job.requeue.isOpen())
            && (context.node().isCleared() || !mayClear));
  }

  boolean isStill(Tick tick) {
    return request == null || request.call().isSettled(tick, NodeDrain.PATIENCE);
  }
}
