package lustreguard.jobs;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import lustreguard.linux.ProcessId;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.Probe;

/** Waits for each of several groups of processes to end. One call asks after all of them. */
final class GroupExitWatch<K> {
  private final JobActions actions;
  private final SignalledProcesses signalled;
  private final Probe<JobActions.Exits<K>> probe = new Probe<>();
  private final ExitPace pace;
  // Each group's processes, from the first that has not been seen to end.
  private final Map<K, List<ProcessId>> running = new LinkedHashMap<>();

  GroupExitWatch(JobActions actions, SignalledProcesses signalled, Moment now) {
    this.actions = actions;
    this.signalled = signalled;
    pace = new ExitPace(Duration.ofMillis(1), now);
  }

  /** A group is added once. */
  void add(K group, List<ProcessId> processes, Tick tick) {
    if (!processes.isEmpty()) {
      running.put(group, processes);
      pace.changed(tick.now());
      tick.wakeAt(tick.now());
    }
  }

  void remove(K group) {
    running.remove(group);
  }

  /** Returns whether a group has just ended. */
  boolean advance(Tick tick) {
    boolean hasOneEnded = false;
    Optional<Call<JobActions.Exits<K>>> answer = probe.take();
    if (answer.isPresent()) {
      answer.get().value().ifPresent(this::accept);
      hasOneEnded = running.values().removeIf(List::isEmpty);
      pace.looked(tick.now());
    }
    if (!running.isEmpty() && pace.isDue(tick)) {
      probe.ask(tick, () -> actions.findExits(running));
    }
    return hasOneEnded;
  }

  private void accept(JobActions.Exits<K> exits) {
    exits.crashed().forEach(id -> signalled.of(id).hasCrashed = true);
    exits
        .running()
        .forEach(
            (group, left) -> {
              List<ProcessId> before = running.get(group);
              if (before != null && left.size() < before.size()) {
                before.subList(0, before.size() - left.size()).forEach(signalled::sawEnd);
                running.put(group, left);
              }
            });
  }

  boolean isRunning(K group) {
    return running.containsKey(group);
  }
}
