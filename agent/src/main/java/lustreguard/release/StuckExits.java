package lustreguard.release;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import lustreguard.journal.Log;
import lustreguard.linux.ProcessId;
import lustreguard.linux.Signal;
import lustreguard.node.Holder;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.Probe;

/**
 * Frees the holders that SIGKILL does not end: those that wait for a hung FUSE daemon, are in a
 * frozen control group, or are stopped at their exit by a tracer that is not attending to them.
 */
final class StuckExits {
  private static final Duration BEFORE_FUSE_IS_ABORTED = Duration.ofSeconds(1);
  private static final Duration BETWEEN_CHECKS = Duration.ofMillis(250);
  private static final Duration TIME_TO_LET_GO = Duration.ofSeconds(1);

  private final Actions actions;
  private final Victims victims;
  private final Log log;
  private final Probe<List<String>> fuseAbort = new Probe<>();
  private final Probe<List<ProcessId>> thaw = new Probe<>();
  private final Probe<List<Holder>> tracers = new Probe<>();
  private final Map<ProcessId, Moment> continuedAt = new HashMap<>();
  private Moment lastAbort;
  private Moment lastCheck;

  StuckExits(Actions actions, Victims victims, Log log, Moment now) {
    this.actions = actions;
    this.victims = victims;
    this.log = log;
    lastAbort = now;
    lastCheck = now;
  }

  /** Takes those that the latest look showed on their way out. */
  void free(List<ProcessId> exiting, Tick tick) {
    Moment now = tick.now();
    if (exiting.isEmpty()) {
      lastAbort = now;
      lastCheck = now;
      return;
    }
    if (!now.isBefore(lastCheck.plus(BETWEEN_CHECKS))) {
      lastCheck = now;
      thaw.ask(tick, () -> actions.thaw(exiting));
      tracers.ask(tick, () -> actions.findTracers(exiting));
    }
    if (!now.isBefore(lastAbort.plus(BEFORE_FUSE_IS_ABORTED))) {
      lastAbort = now;
      fuseAbort.ask(tick, () -> actions.abortFuseBlocking(exiting));
    }
  }

  /** Acts on the answers that have come. */
  void advance(Moment now) {
    for (String point : fuseAbort.take().flatMap(Call::value).orElse(List.of())) {
      log.warn(
          "aborted the FUSE connection of "
              + point
              + ": a killed job could not exit while it hung");
    }
    for (ProcessId process : thaw.take().flatMap(Call::value).orElse(List.of())) {
      log.warn(
          "took pid "
              + process.pid()
              + " out of its frozen control group, where it could not exit");
    }
    tracers
        .take()
        .ifPresent(
            call ->
                call.value()
                    .orElse(List.of())
                    .forEach(tracer -> pressOn(tracer, call.started(), now)));
  }

  /** A tracer that was only suspended lets go by itself once it runs. Any other must end. */
  private void pressOn(Holder tracer, Moment seen, Moment now) {
    Moment continued = continuedAt.putIfAbsent(tracer.id(), now);
    if (continued == null) {
      log.warn("SIGCONT to " + Victims.describe(tracer));
      actions.signal(List.of(tracer.id()), Signal.SIGCONT);
    } else if (!seen.isBefore(continued.plus(TIME_TO_LET_GO))) {
      victims.kill(victims.due(List.of(tracer), now));
    }
  }
}
