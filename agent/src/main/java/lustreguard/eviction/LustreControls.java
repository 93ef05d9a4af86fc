package lustreguard.eviction;

import static java.util.stream.Collectors.toMap;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import lustreguard.inventory.FileSystem;
import lustreguard.inventory.GuardedClients;
import lustreguard.journal.Log;
import lustreguard.lustre.Parameter;
import lustreguard.pacing.Pacing;
import lustreguard.pacing.PacingActions;
import lustreguard.release.Actions;
import lustreguard.state.Tuned;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.tuning.Limits;
import lustreguard.tuning.Tunable;
import lustreguard.tuning.Tuning;

/** What watches and tunes the guarded Lustre clients at all times, during a release too. */
final class LustreControls {
  // An unmount waits for each statahead thread, which stays this long after a job's last stat. A
  // thread that is already waiting keeps the old time, so it cannot be set at the notice.
  private static final String STATAHEAD_SECONDS = "1";

  final Tuning tuning;
  final GuardedClients clients;
  final Pacing pacing;
  private final Limits statahead;

  LustreControls(Optional<Duration> maxUnwritten, Actions actions, Tuned inherited, Log log) {
    tuning = new Tuning(actions.calls(), actions.kernel(), actions.store(), inherited, log);
    clients = new GuardedClients(actions.calls(), actions.kernel());
    pacing =
        new Pacing(
            new PacingActions(actions.calls(), actions.kernel(), actions.clock()),
            tuning,
            clients,
            maxUnwritten);
    statahead = tuning.newLimits();
  }

  /** {@link Tuning} needs a turn after this one, and after every other that changes a limit. */
  void advance(
      Tick tick,
      List<FileSystem> guarded,
      Optional<Duration> flushInterval,
      Optional<Moment> deadline) {
    if (clients.advance(tick, guarded)) {
      pacing.follow(tick.now());
      statahead.replaceAll(
          clients.entries().stream()
              .flatMap(entry -> entry.clients().stream())
              .map(client -> new Tunable(client.name(), Parameter.STATAHEAD_TIMEOUT))
              .collect(toMap(tunable -> tunable, tunable -> STATAHEAD_SECONDS)));
    }
    pacing.advance(tick, flushInterval, deadline);
  }
}
