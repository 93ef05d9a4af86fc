package lustreguard.cyclecloud;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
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

/** Keeps the agent in jetpack's hook scripts, for as long as jetpack watches the events. */
public final class HookKeeper {
  private static final Duration INTERVAL = Duration.ofSeconds(4);

  private final HookRelay relay;
  private final List<HookScript> scripts;
  private final BooleanSupplier jetpackWatches;
  private final Log log;
  private final Outage outage;
  private List<MovedHook> movedHooks = List.of();

  public HookKeeper(
      Path jetpackHome,
      Path launcher,
      Map<String, String> environment,
      BooleanSupplier jetpackWatches,
      Log log) {
    relay = new HookRelay(jetpackHome, launcher, environment);
    scripts = HookScript.all(jetpackHome);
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
          repair(scripts, Optional.empty(), "installed ");
          installed.signal();
          while (true) {
            LockSupport.parkNanos(INTERVAL.toNanos());
            repair(scripts, Optional.of(deadline.clock().wallTime()), "repaired ");
          }
        });
    installed.await(deadline);
  }

  /**
   * Whether jetpack is about to run another project's commands for such an event, and will wait for
   * the release after them. Repairs the script first, since jetpack polls more slowly. May block.
   */
  public boolean othersHaveHooks(String eventType) throws IOException {
    for (HookScript script : scripts) {
      if (script.eventType().equalsIgnoreCase(eventType)) {
        repair(List.of(script), Optional.empty(), "repaired ");
        return script.isInPlace() && script.hasOthers();
      }
    }
    return false;
  }

  /** If the time is given, a script that is being written is left for the next round. */
  private synchronized void repair(List<HookScript> some, Optional<Instant> now, String done) {
    if (!jetpackWatches.getAsBoolean()) {
      return;
    }
    Optional<String> problem = Optional.empty();
    try {
      relay.repair();
    } catch (IOException e) {
      // Without the relay, a rewritten script would call nothing, so the scripts stay as they are.
      outage.down(Text.reason(e));
      return;
    }
    for (HookScript script : some) {
      try {
        boolean repaired = script.repair(now);
        if (repaired) {
          log.info(done + script.file());
        }
        if (repaired || now.isEmpty()) {
          movedHooks = MovedHook.allBeside(script.file().resolveSibling(""));
        }
      } catch (IOException e) {
        problem = Optional.of(Text.reason(e));
      }
    }
    try {
      for (MovedHook moved : movedHooks) {
        moved.linkSiblings();
      }
    } catch (IOException e) {
      problem = Optional.of(Text.reason(e));
    }
    problem.ifPresentOrElse(outage::down, outage::up);
  }
}
