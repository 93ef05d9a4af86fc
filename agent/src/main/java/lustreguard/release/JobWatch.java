package lustreguard.release;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import lustreguard.linux.ProcessId;
import lustreguard.linux.Signal;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.Workload;
import lustreguard.text.Text;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;

/**
 * Sees the scheduler's jobs out as they are handed over, whether or not they hold a file system:
 * asks the processes that the scheduler does not, and knows when all have ended.
 */
final class JobWatch {
  private static final Duration WAIT_FOR_A_LOOK = Duration.ofMillis(250);
  private static final Duration PATIENCE = Duration.ofSeconds(1);

  private final Shared shared;
  private final List<JobStep> steps = new ArrayList<>();
  // By a step's place in that list.
  private final GroupExitWatch<Integer> exits;
  private final Set<Integer> unfinished = new LinkedHashSet<>();
  private final Set<ProcessId> paused = new LinkedHashSet<>();
  private final Set<String> chosenJobs = new LinkedHashSet<>();
  private final List<JobStep> unchosen = new ArrayList<>();
  private final List<ProcessId> toAsk = new ArrayList<>();
  private final List<Call<?>> asking = new ArrayList<>();
  private Moment handedOverAt;

  JobWatch(Shared shared, Moment now) {
    this.shared = shared;
    handedOverAt = now;
    exits = new GroupExitWatch<>(shared.actions, now);
  }

  void watch(Tick tick) {
    List<JobStep> all = shared.handedOverSteps();
    for (JobStep step : List.copyOf(all.subList(steps.size(), all.size()))) {
      handedOverAt = unchosen.isEmpty() ? tick.now() : handedOverAt;
      exits.add(steps.size(), step.processes(), tick.now());
      unfinished.add(steps.size());
      steps.add(step);
      unchosen.add(step);
      paused.add(step.daemon());
    }
    exits.advance(tick);
    for (int place : List.copyOf(unfinished)) {
      if (!exits.isRunning(place)) {
        unfinished.remove(place);
        steps.get(place).processes().forEach(shared.signalled::sawEnd);
      }
    }
    letGoOfThoseEnded();
  }

  /** The holders are asked with the next look, which names them in the record. */
  void ask(Tick tick, boolean hasLooked) {
    if (!unchosen.isEmpty()
        && (hasLooked
            || !exits.isAnyRunning()
            || tick.hasReached(handedOverAt.plus(WAIT_FOR_A_LOOK)))) {
      choose();
    }
    if (!toAsk.isEmpty() && shared.saver.isSettled(tick)) {
      asking.add(shared.signal(List.copyOf(toAsk), Signal.SIGTERM));
      toAsk.clear();
    }
  }

  /** Each before its children, so that no script goes on to its next command. */
  private void choose() {
    List<ProcessId> chosen =
        unchosen.stream()
            .flatMap(step -> step.processes().stream())
            .filter(process -> !shared.isLeftToScheduler(process) && shared.asked.add(process))
            .toList();
    unchosen.forEach(step -> chosenJobs.add(step.job()));
    unchosen.clear();
    if (!chosen.isEmpty()) {
      shared.log.info("SIGTERM to " + Text.count(chosen.size(), "more process") + " of the jobs");
      shared.saver.changed();
      toAsk.addAll(chosen);
    }
  }

  /** A script's exit is kept from a scheduler that has yet to take the job back. */
  private void letGoOfThoseEnded() {
    if (paused.isEmpty()) {
      return;
    }
    Set<String> owed = new HashSet<>();
    if (shared.workload.stage() != Workload.Stage.HANDED_OVER) {
      shared.workload.jobs().stream()
          .filter(job -> !job.isRequeued())
          .forEach(job -> owed.add(job.id()));
    }
    Set<ProcessId> ended = new LinkedHashSet<>(paused);
    for (int i = 0; i < steps.size(); i++) {
      JobStep step = steps.get(i);
      if (exits.isRunning(i) || (step.batch() && owed.contains(step.job()))) {
        ended.remove(step.daemon());
      }
    }
    if (paused.removeAll(ended)) {
      shared.actions.letGo(List.copyOf(ended));
    }
  }

  /** The jobs whose processes to ask have been listed, for a successor to go by. */
  List<String> chosenJobs() {
    return List.copyOf(chosenJobs);
  }

  boolean hasChosenAll() {
    return shared.isHandedOver()
        && unchosen.isEmpty()
        && steps.size() == shared.handedOverSteps().size();
  }

  boolean hasAsked(Tick tick) {
    return hasChosenAll()
        && toAsk.isEmpty()
        && asking.stream().allMatch(call -> call.isSettled(tick, PATIENCE));
  }

  boolean isAnyRunning() {
    return exits.isAnyRunning();
  }
}
