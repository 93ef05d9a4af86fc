package lustreguard.daemon;

import java.time.Duration;
import java.util.function.Consumer;
import lustreguard.eviction.Agent;
import lustreguard.record.FileList;
import lustreguard.record.ReleaseReport;
import lustreguard.release.Release;
import lustreguard.release.ReleaseRequest;
import lustreguard.release.ReleaseResult;
import lustreguard.time.Clock;
import lustreguard.time.Deadline;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.Loop;

/** A release that no event calls for: by hand, or at shutdown. */
public record ManualRelease(Agent agent, Loop loop, Clock clock) {
  private static final Duration AT_EXIT = Duration.ofSeconds(2);

  /** How it ended, and the files that may be incomplete. */
  public record Ending(ReleaseReport report, FileList files) {}

  /** Returns once everything is gone, or at the deadline. The listener must not block. */
  public Ending run(ReleaseRequest request, Deadline deadline, Consumer<ReleaseReport> begun) {
    Release release = agent.release(request, earlier -> false, new Tick(clock));
    release.finishBy(deadline.moment());
    loop.drive(release);
    begun.accept(loop.ask(() -> release.report(clock.now())));
    loop.runUntil(
        () -> release.announcement().filter(latest -> latest.report().isGone()).isPresent(),
        deadline);
    ReleaseReport report = loop.ask(() -> release.report(clock.now()));
    loop.tell(release::stop);
    loop.runUntil(release::isAtRest, clock.after(AT_EXIT));
    loop.runUntil(
        () ->
            release
                .announcement()
                .flatMap(ReleaseResult::afterHooks)
                .map(Call::isDone)
                .orElse(true),
        deadline);
    return new Ending(report, loop.ask(() -> release.files(report)));
  }
}
