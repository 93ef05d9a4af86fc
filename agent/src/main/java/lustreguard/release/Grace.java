package lustreguard.release;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import lustreguard.inventory.FileSystem;
import lustreguard.journal.Log;
import lustreguard.kernel.Holder;
import lustreguard.kernel.Role;
import lustreguard.linux.Liveness;
import lustreguard.linux.ProcessId;
import lustreguard.text.Text;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import org.jspecify.annotations.Nullable;

/** Asks one file system's holders to finish, and waits for them for as long as they may have. */
final class Grace {
  private static final Duration WAIT_FOR_UNREAD = Duration.ofSeconds(3);
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(20);
  private static final Duration LAST_LOOK = Duration.ofSeconds(1);

  private static final int WATCHED_AT_FIRST = 8;

  private final Shared shared;
  private final Victims victims;
  private final Lookout lookout;
  private final Moment waitForUnreadUntil;

  private Lookout.Look look;
  private @Nullable ExitWatch watch;
  private @Nullable Moment wantedLook;
  private @Nullable Moment overSince;
  private boolean sawItHeldOpen;
  private boolean hasWatched;

  /** Asks those that the first look found, unless an earlier process has. */
  Grace(
      Shared shared,
      Victims victims,
      Lookout lookout,
      Lookout.Look first,
      boolean askedBefore,
      Log log) {
    this.shared = shared;
    this.victims = victims;
    this.lookout = lookout;
    look = first;
    waitForUnreadUntil = first.ended().plus(WAIT_FOR_UNREAD);

    shared.budget.beginGrace(first.ended());
    shared.saver.changed();
    if (!askedBefore) {
      List<Holder> jobs = first.running(Role::isJob);
      Duration grace = first.ended().until(shared.budget.graceEnd(first.ended()));
      log.info(
          jobs.isEmpty()
              ? "no job holds it"
              : "asking "
                  + Text.count(jobs.size(), "holder")
                  + " to finish within "
                  + Text.duration(grace));
      victims.ask(jobs);
    }
  }

  /** The last look, once nobody is left to wait for or the time is up. */
  Optional<Lookout.Look> advance(Tick tick, FileSystem fileSystem) {
    while (true) {
      victims.advance(tick);
      if (!victims.isSettled(tick)) {
        return Optional.empty();
      }
      if (wantedLook == null) {
        if (!shared.isGraceHeldOpen
            && !sawItHeldOpen
            && waitedFor(tick).isEmpty()
            && !isMissingSomebody(tick)) {
          return Optional.of(look);
        }
        if (!victims.isSettled(tick)) {
          continue;
        }
        if (!shared.isGraceOver(tick) && !isTimeToLook(tick)) {
          return Optional.empty();
        }
        wantedLook = tick.now();
      }
      // Who is killed is decided by a look taken after the time was up: some let go and live on.
      overSince = overSince == null && shared.isGraceOver(tick) ? tick.now() : overSince;
      Optional<Lookout.Look> next = lookout.since(wantedLook, fileSystem, false, tick);
      if (next.isEmpty()) {
        return overSince != null && tick.hasReached(overSince.plus(LAST_LOOK))
            ? Optional.of(look)
            : Optional.empty();
      }
      accept(next.get());
      if (overSince != null && !look.begun().isBefore(overSince)) {
        return Optional.of(look);
      }
    }
  }

  private void accept(Lookout.Look next) {
    look = next;
    wantedLook = null;
    watch = null;
    sawItHeldOpen = false;
    victims.askLate(
        next.lateHolders().stream().filter(holder -> holder.role().isJob()).toList(), next.ended());
  }

  /** The jobs; and when they and the hooks have ended, the daemons that may have served them. */
  private List<Holder> waitedFor(Tick tick) {
    List<Holder> jobs = look.running(Role::isJob);
    if (!jobs.isEmpty() || shared.isGraceHeldOpen || isMissingSomebody(tick)) {
      return jobs;
    }
    List<Holder> daemons = look.running(Role.FUSE_DAEMON::equals);
    victims.ask(daemons);
    return daemons;
  }

  private boolean isMissingSomebody(Tick tick) {
    return !look.neverRead().isEmpty() && !tick.hasReached(waitForUnreadUntil);
  }

  private boolean isTimeToLook(Tick tick) {
    if (isMissingSomebody(tick)) {
      return tick.hasReached(look.ended().plus(BETWEEN_LOOKS));
    }
    if (watch == null) {
      List<ProcessId> awaited = waitedFor(tick).stream().map(Holder::id).toList();
      // Ranks tend to end together, and the look that follows asks after every one of them.
      int first = hasWatched ? 0 : Math.max(0, awaited.size() - WATCHED_AT_FIRST);
      hasWatched = true;
      watch =
          new ExitWatch(
              shared.actions, Liveness.EXITING, awaited.subList(first, awaited.size()), tick.now());
    }
    // A hook or a job may have left a holder behind.
    sawItHeldOpen |= shared.isGraceHeldOpen;
    return watch.isOver(tick) && !shared.isGraceHeldOpen;
  }
}
