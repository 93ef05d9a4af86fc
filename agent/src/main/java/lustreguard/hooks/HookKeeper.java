package lustreguard.hooks;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import lustreguard.journal.Log;
import lustreguard.journal.Outage;
import lustreguard.text.Text;
import lustreguard.time.Deadline;
import lustreguard.time.Wakeup;
import lustreguard.work.Workers;

/** Keeps jetpack's two hook scripts in place, for as long as jetpack watches the events. */
public final class HookKeeper {
  private static final Duration INTERVAL = Duration.ofSeconds(4);

  private final Map<HookScript, String> scripts = new LinkedHashMap<>();
  private final BooleanSupplier jetpackWatches;
  private final Log log;
  private final Outage outage;

  public HookKeeper(
      Path jetpackHome,
      Path launcher,
      Map<String, String> environment,
      BooleanSupplier jetpackWatches,
      Log log) {
    HookScript.both(jetpackHome)
        .forEach(hook -> scripts.put(hook, hook.render(launcher, environment)));
    this.jetpackWatches = jetpackWatches;
    this.log = log;
    outage =
        new Outage(
            log,
            "cannot write jetpack's hooks, so it may approve an event before the release",
            "jetpack's hooks are in place again");
  }

  /** Returns once they are installed, or at the deadline. */
  public void start(Deadline deadline) {
    Wakeup installed = new Wakeup();
    Workers.spawn(
        "jetpack-hooks",
        () -> {
          repair(Optional.empty());
          installed.signal();
          while (true) {
            LockSupport.parkNanos(INTERVAL.toNanos());
            repair(Optional.of(deadline.clock().wallTime()));
          }
        });
    installed.await(deadline);
  }

  /** After the first time, at that moment: a script that is being written is left for the next. */
  private void repair(Optional<Instant> again) {
    if (!jetpackWatches.getAsBoolean()) {
      return;
    }
    Optional<String> problem = Optional.empty();
    for (Map.Entry<HookScript, String> script : scripts.entrySet()) {
      try {
        if (script.getKey().repair(script.getValue(), again)) {
          log.info((again.isPresent() ? "repaired " : "installed ") + script.getKey().file());
        }
      } catch (IOException e) {
        problem = Optional.of(Text.reason(e));
      }
    }
    problem.ifPresentOrElse(outage::down, outage::up);
  }
}
