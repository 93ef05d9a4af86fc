package lustreguard.release;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import lustreguard.inventory.FileSystem;
import lustreguard.jobs.Jobs;
import lustreguard.journal.Log;
import lustreguard.linux.Liveness;
import lustreguard.linux.ProcessId;
import lustreguard.node.Holder;
import lustreguard.node.Role;
import lustreguard.state.Saver;
import lustreguard.text.Text;
import lustreguard.time.Budget;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import org.jspecify.annotations.Nullable;

/**
 * Sends one file system's holders SIGTERM, and waits for each for as long as it may have. While
 * some are still saving or have their warning, it kills the others as their time runs out.
 */
final class Grace {
  private static final Duration WAIT_FOR_UNREAD = Duration.ofSeconds(3);
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(20);
  private static final Duration LAST_LOOK = Duration.ofSeconds(1);
  private static final int WATCHED_AT_FIRST = 8;

  private final Actions actions;
  private final Jobs jobs;
  private final Budget budget;
  private final Saver saver;
  private final Victims victims;
  private final HolderScanner scanner;
  private final Log log;
  private final Moment waitForUnreadUntil;
  private final Set<ProcessId> killed = new HashSet<>();
  private HolderScanner.Scan look;
  private @Nullable ExitWatch watch;
  private @Nullable Moment wantedLook;
  private @Nullable Moment overSince;
  private @Nullable Moment overdueSince;
  // Once the time that everybody has is over: when a save was last seen to go on.
  private @Nullable Moment lastSeenSaving;
  private int jobsSeen;
  private boolean areHooksOrJobsRunning;
  private boolean sawItHeldOpen;
  private boolean hasWatched;

  /** Sends SIGTERM to those that the first look found, unless an earlier process has. */
  Grace(
      Actions actions,
      Jobs jobs,
      Budget budget,
      Saver saver,
      Victims victims,
      HolderScanner scanner,
      HolderScanner.Scan first,
      boolean terminatedBefore,
      Log log,
      Moment now) {
    this.actions = actions;
    this.jobs = jobs;
    this.budget = budget;
    this.saver = saver;
    this.victims = victims;
    this.scanner = scanner;
    this.log = log;
    look = first;
    waitForUnreadUntil = first.ended().plus(WAIT_FOR_UNREAD);
    beginOnceHandedOver(first.ended());
    saver.changed();
    if (!terminatedBefore) {
      List<Holder> all = first.running(Role::isJob);
      List<Holder> due = jobs.thoseToTerminateNow(all);
      Duration grace = first.ended().until(budget.graceEnd(first.ended()));
      if (all.isEmpty()) {
        log.info("no job holds it");
      } else if (!due.isEmpty()) {
        log.info(
            "sending SIGTERM to "
                + Text.count(due.size(), "holder")
                + ", to end within "
                + Text.duration(grace)
                + (budget.allowsSaving() ? ", or longer if saving" : ""));
      }
      victims.terminate(due, now);
    }
    terminateHandedOverJobs(now);
  }

  private void beginOnceHandedOver(Moment now) {
    if (jobs.areHandedOver() && !budget.graceHasBegun()) {
      budget.beginGrace(now);
      saver.changed();
    }
  }

  /** The last look, once nobody is left to wait for or the time is up. */
  Optional<HolderScanner.Scan> advance(Tick tick, FileSystem fileSystem, boolean isGraceHeldOpen) {
    areHooksOrJobsRunning = isGraceHeldOpen;
    beginOnceHandedOver(tick.now());
    while (true) {
      victims.advance(tick);
      if (!victims.isSettled(tick)) {
        return Optional.empty();
      }
      overSince = isOver(tick) ? requireNonNullElse(overSince, tick.now()) : null;
      if (wantedLook == null) {
        // Who is killed is decided by a look taken after the time was up: some let go and live on.
        if (overSince != null && !look.begun().isBefore(overSince)) {
          return Optional.of(look)
              .filter(
                  last ->
                      last.running(Role::getsSigterm).isEmpty()
                          || jobs.saves().knowsSaversSince(last.ended(), tick));
        }
        if (isNobodyLeft(tick)) {
          return Optional.of(look);
        }
        if (!victims.isSettled(tick)) {
          continue;
        }
        if (overSince == null
            && !killThoseOverdue(tick)
            && hasSeenEveryJob()
            && !isTimeToLook(tick)) {
          return Optional.empty();
        }
        wantedLook = tick.now();
      }
      boolean decidesOnKills =
          (overSince != null || overdueSince != null) && !look.running(Role::getsSigterm).isEmpty();
      Optional<HolderScanner.Scan> next =
          scanner.since(wantedLook, fileSystem, decidesOnKills, tick);
      if (next.isEmpty()) {
        return overSince != null && tick.hasReached(overSince.plus(LAST_LOOK))
            ? Optional.of(look)
            : Optional.empty();
      }
      accept(next.get(), tick.now());
    }
  }

  private void accept(HolderScanner.Scan next, Moment now) {
    look = next;
    wantedLook = null;
    watch = null;
    sawItHeldOpen = false;
    terminateHandedOverJobs(now);
    victims.terminateLate(
        next.lateHolders().stream().filter(holder -> holder.role().isJob()).toList(), next.ended());
  }

  /** An older look would name some that ended on their warning. */
  private void terminateHandedOverJobs(Moment now) {
    if (!hasSeenEveryJob() && !look.begun().isBefore(jobs.lastTurnAt())) {
      jobsSeen = jobs.turnsTaken();
      victims.terminate(
          look.running(Role::isJob).stream().filter(jobs::hasHadItsTurn).toList(), now);
    }
  }

  /** Whether it has looked since the last job was handed over. */
  boolean hasSeenEveryJob() {
    return jobsSeen == jobs.turnsTaken();
  }

  private boolean isOver(Tick tick) {
    if (!jobs.isGraceOver(tick)) {
      return false;
    }
    if (isAnybodySaving()) {
      if (lastSeenSaving == null) {
        log.info("the mount stays for those that are still saving");
      }
      lastSeenSaving = tick.now();
      return false;
    }
    // A daemon that has served a save gets its SIGTERM only now, and has its time from here.
    return lastSeenSaving == null
        || look.running(Role.FUSE_DAEMON::equals).isEmpty()
        || tick.hasReached(budget.ownGraceEnd(lastSeenSaving));
  }

  /** One that holds nothing just now may yet open its checkpoint. */
  private boolean isAnybodySaving() {
    return jobs.saves()
            .isAnySaving(process -> process.isOfAJob() || victims.wasTerminated(process.id()))
        || look.running(Role::isJob).stream()
            .anyMatch(holder -> jobs.saves().isSpared(holder.id()));
  }

  /** Hooks, and jobs that are not saving, keep the mount only for the time that everybody has. */
  private boolean isHeldOpen() {
    return lastSeenSaving == null
        ? areHooksOrJobsRunning || !jobs.areHandedOver()
        : isAnybodySaving();
  }

  private boolean isNobodyLeft(Tick tick) {
    return !isHeldOpen()
        && !sawItHeldOpen
        && hasSeenEveryJob()
        && waitedFor(tick).isEmpty()
        && !isMissingSomebody(tick);
  }

  /** Returns whether that needs a new look first. */
  private boolean killThoseOverdue(Tick tick) {
    List<Holder> overdue =
        victims.due(
            look.running(Role::isJob).stream()
                .filter(holder -> hasHadItsTime(holder, tick))
                .toList(),
            tick.now());
    if (overdue.isEmpty()) {
      overdueSince = null;
      return false;
    }
    overdueSince = requireNonNullElse(overdueSince, tick.now());
    if (look.begun().isBefore(overdueSince)) {
      return true;
    }
    if (jobs.saves().knowsSaversSince(look.ended(), tick)) {
      log.info(
          "killing "
              + Text.count(overdue.size(), "holder")
              + " whose time is over, while others go on");
      victims.kill(overdue);
      overdue.forEach(holder -> killed.add(holder.id()));
      overdueSince = null;
      watch = null;
    }
    return false;
  }

  /** One that has turned up since the SIGTERM may be working for a save, and stays as long. */
  private boolean hasHadItsTime(Holder holder, Tick tick) {
    return !killed.contains(holder.id())
        && (victims.wasTerminated(holder.id()) || holder.role() == Role.OWN_CHILD)
        && (jobs.isGraceOver(tick)
            || jobs.earlyGraceEnd(holder.id()).filter(tick::hasReached).isPresent());
  }

  /** The jobs; and when they and the hooks have ended, the daemons that may have served them. */
  private List<ProcessId> waitedFor(Tick tick) {
    Set<ProcessId> awaited = new LinkedHashSet<>();
    look.running(Role::isJob).forEach(holder -> awaited.add(holder.id()));
    awaited.removeAll(killed);
    victims.asked().stream()
        .filter(id -> jobs.saves().isSaving(jobs.signalled().of(id)))
        .forEach(awaited::add);
    if (!awaited.isEmpty() || isHeldOpen() || isMissingSomebody(tick)) {
      return List.copyOf(awaited);
    }
    List<Holder> daemons = look.running(Role.FUSE_DAEMON::equals);
    victims.terminate(daemons, tick.now());
    return daemons.stream().map(Holder::id).toList();
  }

  private boolean isMissingSomebody(Tick tick) {
    return !look.neverRead().isEmpty() && !tick.hasReached(waitForUnreadUntil);
  }

  private boolean isTimeToLook(Tick tick) {
    if (isMissingSomebody(tick)) {
      return tick.hasReached(look.ended().plus(BETWEEN_LOOKS));
    }
    if (watch == null) {
      List<ProcessId> awaited = waitedFor(tick);
      // Ranks tend to end together, and the look that follows asks after every one of them.
      int first = hasWatched ? 0 : Math.max(0, awaited.size() - WATCHED_AT_FIRST);
      hasWatched = true;
      watch =
          new ExitWatch(
              actions, Liveness.EXITING, awaited.subList(first, awaited.size()), tick.now());
    }
    // A hook or a job may have left a holder behind.
    boolean isHeldOpen = isHeldOpen();
    sawItHeldOpen |= isHeldOpen;
    return watch.isOver(tick) && !isHeldOpen;
  }
}
