package lustreguard.daemon;

import java.io.IOException;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import lustreguard.journal.Log;
import lustreguard.scheduler.detection.Schedulers;
import lustreguard.state.Progress;
import lustreguard.state.Store;
import lustreguard.text.Text;
import lustreguard.time.Clock;
import lustreguard.time.Deadline;
import lustreguard.work.Workers;

/**
 * Opens the node in the scheduler again, since a VM that was only deallocated comes back closed.
 */
record ReopenAfterBoot(
    RunningAgent agent, Schedulers schedulers, Store store, Clock clock, Log log) {
  // The scheduler may start long after the agent.
  private static final Duration REOPEN_WITHIN = Duration.ofHours(1);
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  void start() {
    Deadline giveUp = clock.after(REOPEN_WITHIN);
    Workers.retry(
        "reopen-node",
        Duration.ofMinutes(1),
        () -> {
          BooleanSupplier wanted = () -> agent.isNotEvicting() && Progress.load(store).isEmpty();
          try {
            Schedulers.Reopening result =
                wanted.getAsBoolean()
                    ? schedulers.reopen(wanted, clock.after(PATIENCE))
                    : Schedulers.Reopening.NO_SCHEDULER;
            if (result == Schedulers.Reopening.REOPENED) {
              log.info(
                  "reopened this node in the scheduler: the agent had closed it before this boot");
            }
            return result != Schedulers.Reopening.NO_SCHEDULER || giveUp.hasPassed();
          } catch (IOException e) {
            if (giveUp.hasPassed()) {
              log.warn(
                  "could not ask the scheduler whether this node is closed: " + Text.reason(e));
            }
            return giveUp.hasPassed();
          }
        });
  }
}
