package lustreguard.release;

import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import lustreguard.linux.ProcessId;
import lustreguard.linux.Signal;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.Workload;
import lustreguard.text.Text;
import lustreguard.time.Moment;
import lustreguard.time.Pace;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.Probe;
import org.jspecify.annotations.Nullable;

/**
 * Sees the scheduler's jobs out once they have been handed over, whether or not they hold a file
 * system: asks the processes that the scheduler does not, and knows when all have ended.
 */
final class JobWatch {
  private static final Duration WAIT_FOR_FIRST_LOOK = Duration.ofMillis(250);
  private static final Duration PATIENCE = Duration.ofSeconds(1);

  private final Shared shared;
  private final Moment began;
  private final Probe<Map<Integer, List<ProcessId>>> probe = new Probe<>();
  private final Pace pace;
  // By a step's place in the workload, its processes from the first that has not been seen to end.
  private Map<Integer, List<ProcessId>> running = new HashMap<>();
  private final Set<ProcessId> paused = new LinkedHashSet<>();
  private @Nullable List<ProcessId> toAsk;
  private @Nullable Call<?> asking;

  JobWatch(Shared shared, Moment now) {
    this.shared = shared;
    began = now;
    pace = new Pace(Duration.ofMillis(1), Duration.ofMillis(25), now);
    for (JobStep step : shared.workload.steps()) {
      running.put(running.size(), step.processes());
      paused.add(step.daemon());
    }
  }

  /** The holders are asked with the first look, which names them in the record. */
  void ask(Tick tick, boolean hasLooked) {
    if (toAsk == null
        && (hasLooked || running.isEmpty() || tick.hasReached(began.plus(WAIT_FOR_FIRST_LOOK)))) {
      toAsk = shared.jobProcessesToAsk().stream().filter(shared.asked::add).toList();
      if (!toAsk.isEmpty()) {
        shared.log.info("SIGTERM to " + Text.count(toAsk.size(), "more process") + " of the jobs");
        shared.saver.changed();
      }
    }
    if (toAsk != null && !toAsk.isEmpty() && asking == null && shared.saver.isSettled(tick)) {
      asking = shared.signal(toAsk, Signal.SIGTERM);
    }
  }

  void watch(Tick tick) {
    Optional<Call<Map<Integer, List<ProcessId>>>> answer = probe.take();
    if (answer.isPresent()) {
      running = answer.get().value().orElse(running);
      pace.looked(tick.now());
    }
    if (!running.isEmpty() && pace.isDue(tick)) {
      probe.ask(tick, () -> shared.actions.stillRunning(running));
    }
    letGoOfThoseEnded();
  }

  private void letGoOfThoseEnded() {
    if (paused.isEmpty()) {
      return;
    }
    boolean isOwed = shared.workload.stage() == Workload.Stage.OWED;
    Set<ProcessId> ended = new LinkedHashSet<>(paused);
    for (int i = 0; i < shared.workload.steps().size(); i++) {
      JobStep step = shared.workload.steps().get(i);
      if (running.containsKey(i) || (isOwed && step.batch())) {
        ended.remove(step.daemon());
      }
    }
    if (paused.removeAll(ended)) {
      shared.actions.letGo(List.copyOf(ended));
    }
  }

  /** Whether the list of those to ask has been drawn up, for a successor to go by. */
  boolean hasChosen() {
    return toAsk != null;
  }

  boolean hasAsked(Tick tick) {
    return toAsk != null && (asking == null ? toAsk.isEmpty() : asking.isSettled(tick, PATIENCE));
  }

  boolean isAnyRunning() {
    return !running.isEmpty();
  }
}
