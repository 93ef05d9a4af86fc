package lustreguard.jobs;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import lustreguard.scheduler.Answer;
import lustreguard.scheduler.Dependant;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.Scheduler;
import lustreguard.state.SavedJob;
import lustreguard.text.Text;
import lustreguard.time.Moment;
import lustreguard.time.Pace;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import org.jspecify.annotations.Nullable;

/**
 * For a job that is signalled while its exit cannot be held back. The scheduler takes it for
 * finished until its requeue, so the jobs that wait for it are put off, and put back afterwards.
 */
final class Dependants {
  // Beyond the deadline, so that the scheduler has requeued the job by itself if the VM goes first.
  private static final Duration MARGIN = Duration.ofMinutes(1);
  private static final Duration LONGEST_WAIT = Scheduler.LIMIT.multipliedBy(2);

  private record Change(List<Dependant> jobs, boolean isRestore, Call<Map<String, Answer>> call) {}

  private final Context context;
  private final Pace pace;
  // The jobs that are waiting for this, each with since when.
  private final Map<NodeJob, Moment> wanted = new HashMap<>();
  private final Set<NodeJob> searched = new HashSet<>();
  private final Map<String, Dependant> known = new LinkedHashMap<>();
  private final Set<String> toPutOff = new HashSet<>();
  private List<NodeJob> beingSearched = List.of();
  private @Nullable Call<Dependant.Search> search;
  private @Nullable Change change;
  private boolean hasWarned;

  Dependants(Context context, List<Dependant> earlier, Moment now) {
    this.context = context;
    pace = new Pace(Duration.ofMillis(50), Duration.ofSeconds(5), now);
    earlier.forEach(job -> known.put(job.id(), job));
  }

  /** Whether that is done for this job, or has been waited for long enough. Begins it if not. */
  boolean arePutOff(NodeJob job, Tick tick) {
    if (!context.actions().options().requeue()
        || !context.node().isClosed()
        || !job.listed.rerunnable()) {
      return true;
    }
    if (wanted.putIfAbsent(job, tick.now()) == null) {
      pace.changed(tick.now());
    }
    if (searched.contains(job)
        && toPutOff.stream()
            .noneMatch(id -> requireNonNull(known.get(id)).waitsFor().contains(job.id))) {
      return true;
    }
    Moment since = requireNonNull(wanted.get(job));
    boolean isTooLate =
        tick.hasReached(
            since.plus(
                Collections.min(
                    List.of(
                        LONGEST_WAIT,
                        since
                            .until(
                                context
                                    .budget()
                                    .beforeReserve(since.plus(LONGEST_WAIT.multipliedBy(4))))
                            .dividedBy(4)))));
    if (isTooLate) {
      warn("the scheduler has not answered");
    }
    return isTooLate;
  }

  private void warn(String why) {
    if (!hasWarned) {
      hasWarned = true;
      context.log().warn("jobs that depend on a signalled job may start when it exits: " + why);
    }
  }

  void advance(Tick tick) {
    if (search != null && search.isSettled(tick, NodeDrain.PATIENCE)) {
      search.value().ifPresentOrElse(this::accept, () -> pace.looked(tick.now()));
      search = null;
    }
    if (change != null && change.call().isSettled(tick, NodeDrain.PATIENCE)) {
      accept(change, tick.now());
      change = null;
    }
    if (search == null && change == null && context.node().scheduler().isPresent()) {
      begin(context.scheduler(), tick);
    }
  }

  private void accept(Dependant.Search found) {
    searched.addAll(beingSearched);
    if (found.leftOut() > 0) {
      warn(Text.count(found.leftOut(), "pending job") + " had too long a dependency to keep");
    }
    for (Dependant job : found.found()) {
      Dependant earlier = known.get(job.id());
      if (earlier == null) {
        toPutOff.add(job.id());
        known.put(job.id(), job);
      } else {
        // It has the agent's start time by now, and may have lost a part of its dependency.
        List<String> all =
            Stream.concat(earlier.waitsFor().stream(), job.waitsFor().stream()).distinct().toList();
        known.put(
            job.id(),
            new Dependant(job.id(), earlier.dependency(), earlier.beginEpochSecond(), all));
      }
      context.saver().changed();
    }
  }

  private void accept(Change ended, Moment now) {
    Map<String, Answer> answers = ended.call().value().orElse(Map.of());
    for (Dependant job : ended.jobs()) {
      Answer answer = answers.get(job.id());
      if (answer == null) {
        pace.looked(now);
        continue;
      }
      toPutOff.remove(job.id());
      if (ended.isRestore()) {
        known.remove(job.id());
        context.saver().changed();
        if (answer == Answer.REFUSED) {
          context
              .log()
              .warn("job " + job.id() + " has started or gone, or cannot have its dependency back");
        }
      }
    }
  }

  private void begin(Scheduler scheduler, Tick tick) {
    List<NodeJob> unsearched =
        wanted.keySet().stream()
            .filter(job -> !searched.contains(job) && job.requeue.isOpen())
            .toList();
    List<Dependant> due = known.values().stream().filter(this::isDue).toList();
    if ((unsearched.isEmpty() && toPutOff.isEmpty() && due.isEmpty()) || !pace.isDue(tick)) {
      return;
    }
    if (!due.isEmpty()) {
      boolean withDependency = wasRequeued(due.get(0));
      List<Dependant> some =
          due.stream().filter(job -> wasRequeued(job) == withDependency).toList();
      change =
          new Change(
              some,
              true,
              context.actions().ask(deadline -> scheduler.restore(some, withDependency, deadline)));
    } else if (!unsearched.isEmpty()) {
      beingSearched = unsearched;
      List<Job> jobs = unsearched.stream().map(job -> job.listed).toList();
      search = context.actions().ask(deadline -> scheduler.dependantsOf(jobs, deadline));
    } else if (context.saver().isSettled(tick)) {
      List<Dependant> some = toPutOff.stream().map(id -> requireNonNull(known.get(id))).toList();
      Duration delay =
          tick.now().until(context.budget().deadline().orElse(tick.now())).plus(MARGIN);
      change =
          new Change(
              some,
              false,
              context.actions().ask(deadline -> scheduler.putOff(some, delay, deadline)));
    } else {
      return;
    }
    tick.wakeAt(tick.now().plus(NodeDrain.PATIENCE));
  }

  private Stream<NodeJob> awaitedBy(Dependant job) {
    return job.waitsFor().stream().flatMap(id -> context.jobs().find(id).stream());
  }

  private boolean isDue(Dependant job) {
    return awaitedBy(job).noneMatch(awaited -> awaited.requeue.isOpen());
  }

  private boolean wasRequeued(Dependant job) {
    return awaitedBy(job).anyMatch(awaited -> awaited.requeue == SavedJob.Requeue.REQUEUED);
  }

  boolean areAllPutBack() {
    return known.isEmpty();
  }

  List<Dependant> saved() {
    return List.copyOf(known.values());
  }
}
