package lustreguard.eviction;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import lustreguard.events.Event;
import lustreguard.journal.Log;
import lustreguard.time.NoticeTimes;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.Calls;

/** Whether other projects' jetpack hooks are running or still to come. They may save to Lustre. */
final class JetpackHooks {
  private static final Duration DEAD_DISK = Duration.ofMillis(500);

  private record Expected(Event event, Call<Boolean> hasOthers) {}

  private final Calls calls;
  private final ExternalServices outside;
  private final Log log;
  private final List<Expected> expected = new ArrayList<>();
  private int running;
  private boolean involved;
  private boolean explained;

  JetpackHooks(Calls calls, ExternalServices outside, Log log) {
    this.calls = calls;
    this.outside = outside;
    this.log = log;
  }

  /** Finds out what jetpack will run for the event, while the release takes its first look. */
  void expect(Event event) {
    if (outside.jetpackWatches().getAsBoolean()) {
      expected.add(
          new Expected(
              event,
              calls.start(Calls.Lane.SIDE, () -> outside.otherProjects().haveHooks(event.type()))));
    }
  }

  /** From here on, the hook says itself whether they are running. */
  void hookCame(String eventType) {
    expected.removeIf(hook -> hook.event().is(eventType));
  }

  void forgetEvents() {
    expected.clear();
    involved = running > 0;
    explained = false;
  }

  void began() {
    running++;
    involved = true;
  }

  void ended() {
    running--;
  }

  /** Whether any had a part in this release. */
  boolean wereInvolved() {
    return involved;
  }

  boolean areBusy(Tick tick) {
    expected.removeIf(hook -> !isWorthWaitingFor(hook.hasOthers(), tick));
    if (!explained
        && (running > 0 || expected.stream().anyMatch(hook -> hook.hasOthers().isDone()))) {
      explained = true;
      involved = true;
      log.info("other projects have jetpack hooks to run, and the grace period is for them too");
    }
    return running > 0 || !expected.isEmpty();
  }

  private static boolean isWorthWaitingFor(Call<Boolean> hasOthers, Tick tick) {
    return !hasOthers.isSettled(tick, DEAD_DISK)
        || (hasOthers.value().orElse(false)
            && !tick.hasReached(hasOthers.started().plus(NoticeTimes.JETPACK_POLLS_WITHIN)));
  }
}
