package lustreguard.jobs;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import lustreguard.journal.Log;
import lustreguard.linux.Pause;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import org.jspecify.annotations.Nullable;

/** Keeps the kernel's pauses in step with those that are wanted. */
final class Pauses {
  private static final Duration PATIENCE = Duration.ofSeconds(1);

  private final JobActions actions;
  private final Log log;
  private Set<Pause> requested = Set.of();
  private @Nullable Call<Map<Pause, String>> call;
  // Whether each that has been tried is in force.
  private final Map<Pause, Boolean> results = new HashMap<>();
  private boolean isInDoubt;
  private boolean hasWarned;

  Pauses(JobActions actions, Log log) {
    this.actions = actions;
    this.log = log;
  }

  /** Before anything asks it in a turn. */
  void collect(Tick tick) {
    if (call == null || !call.isSettled(tick, PATIENCE)) {
      return;
    }
    Optional<Map<Pause, String>> problems = call.value();
    call = null;
    isInDoubt = problems.isEmpty();
    results.keySet().retainAll(requested);
    for (Pause pause : requested) {
      if (problems.isPresent()) {
        results.put(pause, !problems.get().containsKey(pause));
      } else {
        results.putIfAbsent(pause, false);
      }
    }
    problems.stream()
        .flatMap(all -> all.values().stream())
        .filter(problem -> !problem.endsWith("(errno 3)"))
        .findFirst()
        .ifPresent(this::warnOnce);
  }

  private void warnOnce(String problem) {
    if (!hasWarned) {
      hasWarned = true;
      log.warn("cannot pause a process of the scheduler or of a job: " + problem);
    }
  }

  /** At the end of each turn. */
  void keepOnly(Set<Pause> wanted, Tick tick) {
    if (call == null && actions.options().mayTrace() && (isInDoubt || !wanted.equals(requested))) {
      requested = wanted;
      results.keySet().retainAll(wanted);
      call = actions.pauseOnly(wanted);
      tick.wakeAt(tick.now().plus(PATIENCE));
    }
  }

  /** Whether each has been tried. */
  boolean areSettled(Collection<Pause> pauses) {
    return !actions.options().mayTrace() || results.keySet().containsAll(pauses);
  }

  boolean isInForce(Pause pause) {
    return results.getOrDefault(pause, false);
  }

  /** Whether all have been lifted, or that has been tried. */
  boolean areLifted() {
    return requested.isEmpty() && (call == null || isInDoubt);
  }
}
