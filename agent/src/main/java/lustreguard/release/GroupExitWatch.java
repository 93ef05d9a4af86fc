package lustreguard.release;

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
  private final Actions actions;
  private final Probe<Map<K, List<ProcessId>>> probe = new Probe<>();
  private final ExitPace pace;
  // Each group's processes, from the first that has not been seen to end.
  private final Map<K, List<ProcessId>> running = new LinkedHashMap<>();

  GroupExitWatch(Actions actions, Moment now) {
    this.actions = actions;
    pace = new ExitPace(Duration.ofMillis(1), now);
  }

  void add(K group, List<ProcessId> processes, Moment now) {
    if (!processes.isEmpty()) {
      running.put(group, processes);
      pace.changed(now);
    }
  }

  void advance(Tick tick) {
    Optional<Call<Map<K, List<ProcessId>>>> answer = probe.take();
    if (answer.isPresent()) {
      running.putAll(answer.get().value().orElse(Map.of()));
      running.values().removeIf(List::isEmpty);
      pace.looked(tick.now());
    }
    if (!running.isEmpty() && pace.isDue(tick)) {
      probe.ask(tick, () -> actions.stillRunning(running));
    }
  }

  boolean isRunning(K group) {
    return running.containsKey(group);
  }

  boolean isAnyRunning() {
    return !running.isEmpty();
  }
}
