package lustreguard.tuning;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import lustreguard.journal.Log;
import lustreguard.journal.Outage;
import lustreguard.lustre.Parameter;
import lustreguard.node.Kernel;
import lustreguard.state.Saver;
import lustreguard.state.Store;
import lustreguard.state.Tuned;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.CallBatch;
import lustreguard.work.Calls;
import lustreguard.work.Machine;
import org.jspecify.annotations.Nullable;

/**
 * Makes sysfs agree with the {@link Limits} that are wanted, and puts back what nobody wants any
 * more. Each round reads a group, saves its originals, and only then writes.
 */
public final class Tuning implements Machine {
  // The parts of a restarted agent need this long to ask for their limits again.
  private static final Duration KEEP_INHERITED = Duration.ofSeconds(2);
  // A remount resets every group, so a few at a time are enough to notice one.
  private static final int COMPARED_AT_ONCE = 8;
  private static final Duration COMPARE_EVERY = Duration.ofSeconds(10);
  private static final Duration FIRST_RETRY = Duration.ofMillis(250);
  private static final Duration SLOWEST_RETRY = Duration.ofMinutes(1);

  private final TuningActions actions;
  private final Originals originals;
  private final Saver saver;
  private final Outage outage;
  private final Set<Limits> limits = new LinkedHashSet<>();
  private final Set<Group> toRead = new LinkedHashSet<>();
  private final CallBatch<Group, Reading> reads;
  private final Map<Group, Map<Tunable, String>> toWrite = new LinkedHashMap<>();
  private final Map<Group, Set<Tunable>> beingWritten = new HashMap<>();
  private final CallBatch<Group, Boolean> writes;
  private final Map<Group, String> failures = new LinkedHashMap<>();
  private final Deque<Group> toCompare = new ArrayDeque<>();
  private final Set<Group> beingCompared = new HashSet<>();
  private @Nullable Moment nextComparison;
  private @Nullable Moment keepsInheritedUntil;
  private @Nullable Moment nextRetry;
  private Duration retryPause = FIRST_RETRY;
  private boolean isClosed;
  private boolean isSaved;

  /** Takes over what an earlier process has changed. */
  public Tuning(Calls calls, Kernel kernel, Store store, Tuned inherited, Log log) {
    actions = new TuningActions(kernel);
    originals = new Originals(inherited, this::save);
    saver = new Saver(calls, store, Tuned.FILE, tick -> saved());
    reads = new CallBatch<>(calls, Calls.Lane.SIDE, 1);
    writes = new CallBatch<>(calls, Calls.Lane.SERVER, 2);
    outage = new Outage(log, "cannot set a parameter of Lustre", "Lustre's parameters are set now");
    // All I/O to a deactivated target fails, so that does not wait.
    originals.tunables().stream().map(Group::of).filter(Group::isActivation).forEach(toRead::add);
  }

  private void save() {
    saver.changed();
  }

  private Tuned saved() {
    return originals.saved();
  }

  /** How often to change a limit on so many targets, since each change is read and saved first. */
  public static Duration changeInterval(int targets) {
    return Duration.ofMillis(Math.max(1000, 16L * targets));
  }

  public Limits newLimits() {
    return new Limits(
        (owner, tunable) -> {
          if (owner.values().isEmpty()) {
            limits.remove(owner);
          } else {
            limits.add(owner);
          }
          compare(tunable);
        });
  }

  /** For a caller that has seen it differ from what is wanted. */
  public void compare(Tunable tunable) {
    toRead.add(Group.of(tunable));
  }

  /** Puts everything back, for good. */
  public void close() {
    isClosed = true;
    toRead.addAll(groups());
  }

  /** Whether nothing is changed or about to be, and state-dir says so. */
  public boolean hasPutBack() {
    return originals.tunables().isEmpty() && isSaved;
  }

  /** Whether the last change to what is wanted of it has been carried out, or has failed. */
  public boolean isSettled(Tunable tunable) {
    Group group = Group.of(tunable);
    return !toRead.contains(group) && !isUnderway(group);
  }

  /** Why it is not at a value of the agent's, if it is not. Ask once it has settled. */
  public Optional<String> problem(Tunable tunable) {
    return Optional.ofNullable(failures.get(Group.of(tunable)))
        .or(
            () ->
                originals.tunables().contains(tunable)
                    ? Optional.empty()
                    : Optional.of("it has gone, or was so already"));
  }

  @Override
  public void advance(Tick tick) {
    writes.advance(tick, this::written);
    reads.advance(tick, this::plan);
    keepComparing(tick);
    if (!toWrite.isEmpty() && saver.isSettled(tick)) {
      toWrite.forEach((group, values) -> write(group, values, tick.now()));
      toWrite.clear();
      writes.advance(tick, this::written);
    }
    if (!toRead.isEmpty() && toRead.removeIf(group -> read(group, tick.now()))) {
      reads.advance(tick, this::plan);
    }
    isSaved = saver.isSettled(tick);
  }

  private void keepComparing(Tick tick) {
    if (nextComparison == null && !originals.tunables().isEmpty()) {
      keepsInheritedUntil = tick.now().plus(KEEP_INHERITED);
    }
    if (keepsInheritedUntil != null && tick.hasReached(keepsInheritedUntil)) {
      keepsInheritedUntil = null;
      toRead.addAll(groups());
    }
    if (!failures.isEmpty()) {
      retry(tick);
    }
    // It takes the turns that come anyway, so that an idle node needs no timer.
    if (nextComparison == null || !tick.now().isBefore(nextComparison)) {
      if (nextComparison != null) {
        compareSome();
      }
      nextComparison = tick.now().plus(COMPARE_EVERY);
    }
  }

  private void retry(Tick tick) {
    nextRetry = requireNonNullElse(nextRetry, tick.now().plus(retryPause));
    if (tick.hasReached(nextRetry)) {
      nextRetry = null;
      retryPause = Collections.min(List.of(retryPause.multipliedBy(2), SLOWEST_RETRY));
      toRead.addAll(failures.keySet());
    }
  }

  private void compareSome() {
    if (toCompare.isEmpty()) {
      toCompare.addAll(groups());
    }
    while (beingCompared.size() < COMPARED_AT_ONCE && !toCompare.isEmpty()) {
      Group group = toCompare.remove();
      if (!isUnderway(group) && toRead.add(group)) {
        beingCompared.add(group);
      }
    }
  }

  private Set<Group> groups() {
    Set<Group> groups = new LinkedHashSet<>();
    originals.tunables().forEach(tunable -> groups.add(Group.of(tunable)));
    limits.forEach(owner -> owner.values().keySet().forEach(one -> groups.add(Group.of(one))));
    return groups;
  }

  private boolean isUnderway(Group group) {
    return reads.contains(group) || toWrite.containsKey(group) || writes.contains(group);
  }

  private Optional<String> wanted(Tunable tunable) {
    String strictest = null;
    for (Limits owner : limits) {
      String value = owner.values().get(tunable);
      if (value != null) {
        strictest = strictest == null ? value : Limits.stricter(strictest, value);
      }
    }
    return isClosed ? Optional.empty() : Optional.ofNullable(strictest);
  }

  /** Returns false if the group must wait for its last round. */
  private boolean read(Group group, Moment now) {
    if (isUnderway(group)) {
      return false;
    }
    Set<Parameter> parameters = EnumSet.noneOf(Parameter.class);
    for (Tunable tunable : group.tunables()) {
      if (originals.tunables().contains(tunable) || wanted(tunable).isPresent()) {
        parameters.add(tunable.parameter());
      }
    }
    if (parameters.contains(Parameter.MAX_DIRTY_MB)
        || parameters.contains(Parameter.RPCS_IN_FLIGHT)) {
      parameters.addAll(
          List.of(Parameter.MAX_DIRTY_MB, Parameter.RPCS_IN_FLIGHT, Parameter.PAGES_PER_RPC));
    }
    reads.add(group, now, () -> actions.read(group.target(), List.copyOf(parameters)));
    return true;
  }

  private void plan(Group group, Call<Reading> read) {
    Map<Tunable, String> values =
        read.value().map(found -> originals.plan(group, found, this::wanted)).orElse(Map.of());
    if (beingCompared.remove(group) && !values.isEmpty()) {
      groups().stream().filter(other -> !other.equals(group)).forEach(toRead::add);
    }
    if (values.isEmpty()) {
      settle(group, read.problem());
    } else {
      toWrite.put(group, values);
    }
  }

  private void write(Group group, Map<Tunable, String> values, Moment now) {
    // To deactivate loses data, so not if it may have been called off during the save.
    if (!group.isActivation() || !toRead.contains(group)) {
      beingWritten.put(group, values.keySet());
      writes.add(group, now, () -> actions.write(values));
    }
  }

  private void written(Group group, Call<Boolean> write) {
    Set<Tunable> tunables = requireNonNull(beingWritten.remove(group));
    if (write.problem().isEmpty()) {
      tunables.forEach(originals::written);
    }
    settle(group, write.problem());
  }

  private void settle(Group group, Optional<String> problem) {
    if (problem.isPresent()) {
      failures.put(group, problem.get());
      outage.down(problem.get());
    } else if (failures.remove(group) != null && failures.isEmpty()) {
      retryPause = FIRST_RETRY;
      nextRetry = null;
      outage.up();
    }
  }
}
