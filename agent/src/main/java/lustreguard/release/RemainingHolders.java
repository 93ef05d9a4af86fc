package lustreguard.release;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import lustreguard.inventory.Attachment;
import lustreguard.inventory.FileSystem;
import lustreguard.inventory.HolderScan;
import lustreguard.jobs.Jobs;
import lustreguard.journal.Log;
import lustreguard.node.Holder;
import lustreguard.node.NamespaceProcess;
import lustreguard.node.Role;
import lustreguard.proof.Proof;
import lustreguard.record.Step;
import lustreguard.text.Text;
import lustreguard.time.Budget;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.Probe;

/**
 * Goes after whatever still holds a file system once it has been unmounted: newcomers, daemons,
 * those that cannot exit, namespaces with a locked copy, and at last, on a guess, the users.
 */
final class RemainingHolders {
  private static final Duration FIRST_GAP = Duration.ofMillis(20);
  private static final Duration LONGEST_GAP = Duration.ofMillis(250);
  // Time for slurmstepd to write out a dead job's output and go by itself.
  private static final Duration DAEMONS_EXIT = Duration.ofMillis(500);
  // Any user can make a process that takes for ever to read.
  private static final Duration LONGEST_READING = Duration.ofSeconds(10);
  private static final Duration QUIET_BEFORE_SWEEP = Duration.ofSeconds(1);
  private static final Duration WAIT_FOR_UNREAD = Duration.ofSeconds(3);
  private static final Duration FRESH_ENOUGH = Duration.ofSeconds(1);
  private static final int MOST_NAMED = 5;

  private final Actions actions;
  private final Jobs jobs;
  private final Budget budget;
  private final Moment start;
  private final Victims victims;
  private final Unmounter unmounter;
  private final Proof proof;
  private final Log log;
  private final Moment began;
  private final Probe<List<NamespaceProcess>> processList = new Probe<>();
  private final StuckExits stuckExits;
  private final Moment unreadGivenUpAt;
  // Namespaces whose locked copy has no resident, so that a descriptor anywhere may be keeping it.
  private final Set<String> deserted = new HashSet<>();
  private Optional<Call<List<NamespaceProcess>>> counted = Optional.empty();
  private Duration gap = FIRST_GAP;
  private boolean maySweep;
  private boolean isAnybodySaving;
  private Moment nextLook;
  private Moment lastOtherHolder;
  private Moment lastSignOfLife;

  private Moment lastReading;
  private List<Attachment> attachments = List.of();
  private List<String> obstacles = List.of();
  private Optional<Step> sweep = Optional.empty();

  RemainingHolders(
      Actions actions,
      Jobs jobs,
      Budget budget,
      Moment start,
      Victims victims,
      Unmounter unmounter,
      Proof proof,
      Log log,
      Moment firstLook,
      Moment now) {
    unreadGivenUpAt = firstLook.plus(LONGEST_READING);
    stuckExits = new StuckExits(actions, victims, log, now);
    this.actions = actions;
    this.jobs = jobs;
    this.budget = budget;
    this.start = start;
    this.victims = victims;
    this.unmounter = unmounter;
    this.proof = proof;
    this.log = log;
    began = now;
    nextLook = now.plus(gap);
    lastOtherHolder = now;
    lastSignOfLife = now;

    lastReading = now;
  }

  Moment nextLook() {
    return nextLook;
  }

  /**
   * One round.
   *
   * @param causesElsewhere what is known to keep it that no look shows, and no sweep would end
   */
  void round(
      HolderScanner.Scan look, FileSystem fileSystem, List<String> causesElsewhere, Tick tick) {
    Moment now = tick.now();
    HolderScan scan = look.scan();
    killHolders(look, now);
    stuckExits.free(look.exiting(), tick);
    unmounter.unmount(scan, namespace -> true, fileSystem, tick);
    unmounter.detachLoops(scan);
    attachments = scan.attachments();
    obstacles = obstacles(look, causesElsewhere);
    lastReading = scan.holders().stillReading() ? now : lastReading;
    if (!obstacles.isEmpty() || isWorthWaitingForTheUnread(look, now)) {
      lastSignOfLife = now;
    }
    if (!stuckNamespaces().isEmpty() || isTimeToSweep(look.begun())) {
      processList.ask(tick, actions::listResidents);
    }
    gap = Collections.min(List.of(gap.multipliedBy(2), LONGEST_GAP));
    // On a large node a look is long, and the flush needs the processor more.
    nextLook =
        now.plus(gap)
            .orLater(now.plus(Collections.min(List.of(now.since(look.begun()), FRESH_ENOUGH))));
  }

  /**
   * What is slow to read is waited for, up to a point. What is stuck may be any user's doing, and
   * is not.
   */
  private boolean isWorthWaitingForTheUnread(HolderScanner.Scan look, Moment now) {
    HolderScan scan = look.scan();
    boolean anyUnread =
        !scan.holders().unread().isEmpty() || !scan.graph().tables().others().unread().isEmpty();
    return (anyUnread && now.isBefore(began.plus(WAIT_FOR_UNREAD)))
        || (!look.neverRead().isEmpty()
            && now.isBefore(lastReading.plus(WAIT_FOR_UNREAD).orEarlier(unreadGivenUpAt)));
  }

  private void killHolders(HolderScanner.Scan look, Moment now) {
    victims.terminateLate(look.lateHolders(), now);
    List<Holder> holders = new ArrayList<>(look.running(Role::getsSigterm));
    if (holders.stream().anyMatch(holder -> !victims.wasKilled(holder.id()))) {
      lastOtherHolder = now;
    } else if (!now.isBefore(lastOtherHolder.plus(DAEMONS_EXIT))) {
      holders.addAll(look.running(Role.DAEMON::equals));
    }
    victims.kill(victims.due(holders, now));
  }

  /** While the agent's own namespace has it, the end of another would free nothing. */
  private Set<String> stuckNamespaces() {
    return attachments.stream().anyMatch(attachment -> attachment.namespace().isOwn())
        ? Set.of()
        : attachments.stream()
            .filter(unmounter::isStuck)
            .map(attachment -> attachment.namespace().name())
            .collect(toSet());
  }

  /** What is seen to be in the way, and so makes a sweep pointless. */
  private List<String> obstacles(HolderScanner.Scan look, List<String> causesElsewhere) {
    List<String> found = new ArrayList<>();
    look.running(role -> true).stream()
        .limit(MOST_NAMED)
        .forEach(holder -> found.add("held by " + Victims.describe(holder)));
    look.exiting().stream()
        .limit(MOST_NAMED)
        .forEach(id -> found.add("pid " + id.pid() + " has not finished exiting"));
    if (proof.isTearingDown()) {
      found.add("the unmount has not finished");
    }
    look.scan().attachments().stream()
        .filter(attachment -> !deserted.contains(attachment.namespace().name()))
        .limit(MOST_NAMED)
        .forEach(attachment -> found.add("still mounted at " + attachment.describe()));
    found.addAll(causesElsewhere);
    return found;
  }

  private boolean isTimeToSweep(Moment lookBegan) {
    // The unseen holder may be a job that the scheduler has asked, and that is checkpointing.
    boolean jobsAreInGrace =
        jobs.turnsTaken() > 0 && lookBegan.isBefore(budget.graceEnd(lookBegan));
    return maySweep
        && !jobsAreInGrace
        && !isAnybodySaving
        && obstacles.isEmpty()
        && !lookBegan.isBefore(lastSignOfLife.plus(QUIET_BEFORE_SWEEP));
  }

  /** Acts on the answers that have come. */
  void advance(Tick tick, boolean isSweepAllowed) {
    maySweep = isSweepAllowed;
    // On another file system, or on none.
    isAnybodySaving = jobs.saves().isAnySaving();
    stuckExits.advance(tick.now());

    counted = counted.or(processList::take);
    if (counted.isEmpty() || isWorthWaitingForARetry(counted.get().started(), tick)) {
      return;
    }
    Moment asked = counted.get().started();
    // One that was long in coming may be for a state of things that has passed.
    if (tick.now().isBefore(asked.plus(WAIT_FOR_UNREAD))) {
      counted.get().value().ifPresent(residents -> act(residents, asked, tick.now()));
    }
    counted = Optional.empty();
  }

  /** An unmount that is underway may yet free a namespace with nobody killed. */
  private boolean isWorthWaitingForARetry(Moment asked, Tick tick) {
    return !unmounter.isSettled(tick) && !tick.hasReached(asked.plus(FRESH_ENOUGH));
  }

  private void act(List<NamespaceProcess> residents, Moment asked, Moment now) {
    Map<String, List<NamespaceProcess>> byNamespace =
        residents.stream().collect(groupingBy(NamespaceProcess::namespace));
    Set<String> stuckNamespaces = stuckNamespaces();
    deserted.clear();
    stuckNamespaces.stream().filter(name -> !byNamespace.containsKey(name)).forEach(deserted::add);
    List<NamespaceProcess> inTheWay =
        residents.stream()
            .filter(resident -> stuckNamespaces.contains(resident.namespace()))
            .toList();
    // If one may not be killed, its copy stays whatever becomes of the others.
    if (!inTheWay.isEmpty()
        && !isAnybodySaving
        && inTheWay.stream().allMatch(NamespaceProcess::sweepable)) {
      victims.kill(
          inTheWay.stream()
              .map(resident -> resident.suspectedOf("a copy of the mount that cannot be unmounted"))
              .toList());
    }
    if (isTimeToSweep(asked) && !proof.isTearingDown()) {
      sweep(residents, asked, now);
    }
  }

  private void sweep(List<NamespaceProcess> residents, Moment asked, Moment now) {
    List<Holder> guesses =
        residents.stream()
            .filter(NamespaceProcess::sweepable)
            .map(resident -> resident.suspectedOf("swept"))
            .toList();
    if (!guesses.isEmpty()) {
      log.warn(
          "still held with no holder in sight: killing "
              + Text.count(guesses.size(), "process")
              + " of ordinary users");
      victims.kill(guesses);
      sweep = sweep.or(() -> Optional.of(Step.of("sweep", start, asked, now)));
    }
    lastSignOfLife = now;
  }

  List<String> obstacles() {
    return obstacles;
  }

  /** The first sweep, if there has been one. */
  Optional<Step> sweepStep() {
    return sweep;
  }
}
