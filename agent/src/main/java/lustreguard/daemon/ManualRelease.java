package lustreguard.daemon;

import java.time.Duration;
import lustreguard.eviction.Agent;
import lustreguard.record.ReleaseReport;
import lustreguard.release.Announcement;
import lustreguard.release.Release;
import lustreguard.release.ReleaseRequest;
import lustreguard.time.Clock;
import lustreguard.time.Deadline;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.Loop;

/** A release that no event calls for: by hand, or at shutdown. */
public record ManualRelease(Agent agent, Loop loop, Clock clock) {
  private static final Duration LAST_WORDS = Duration.ofSeconds(2);

  /** Returns once everything is gone, or at the deadline. */
  public ReleaseReport run(ReleaseRequest request, Deadline deadline) {
    Release release = agent.release(request, earlier -> false, new Tick(clock));
    loop.drive(release);
    loop.runUntil(
        () -> release.announcement().filter(latest -> latest.report().isGone()).isPresent(),
        deadline);
    ReleaseReport report = loop.ask(() -> release.report(clock.now()));
    loop.tell(release::stop);
    loop.runUntil(release::isAtRest, clock.after(LAST_WORDS));
    loop.runUntil(
        () ->
            release.announcement().flatMap(Announcement::afterHooks).map(Call::isDone).orElse(true),
        deadline);
    return report;
  }
}
