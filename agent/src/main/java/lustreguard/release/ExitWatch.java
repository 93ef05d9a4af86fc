package lustreguard.release;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import lustreguard.jobs.ExitPace;
import lustreguard.linux.Liveness;
import lustreguard.linux.ProcessId;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.Probe;

/** Waits for some processes to get so far towards their end. */
final class ExitWatch {
  private static final Duration SOONEST = Duration.ofNanos(200_000);

  private final Actions actions;
  private final Liveness stage;
  private final Probe<List<ProcessId>> probe = new Probe<>();
  private final ExitPace pace;
  private List<ProcessId> left;

  ExitWatch(Actions actions, Liveness stage, List<ProcessId> processes, Moment now) {
    this.actions = actions;
    this.stage = stage;
    left = processes;
    pace = new ExitPace(SOONEST, now);
  }

  boolean isOver(Tick tick) {
    Optional<Call<List<ProcessId>>> answer = probe.take();
    if (answer.isPresent()) {
      List<ProcessId> still = answer.get().value().orElse(left);
      if (still.size() < left.size()) {
        pace.changed(tick.now());
      }
      pace.looked(tick.now());
      left = still;
    }
    if (!left.isEmpty() && pace.isDue(tick)) {
      probe.ask(tick, () -> actions.skipThoseAtLeast(stage, left));
    }
    return left.isEmpty();
  }
}
