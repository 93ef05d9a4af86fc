package lustreguard.flush;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import lustreguard.journal.Log;
import lustreguard.lustre.Parameter;
import lustreguard.lustre.Target;
import lustreguard.record.Abandoned;
import lustreguard.state.Saver;
import lustreguard.text.Text;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.tuning.Limits;
import lustreguard.tuning.Tunable;
import lustreguard.tuning.Tuning;
import org.jspecify.annotations.Nullable;

/** Gives up targets' unwritten data, so that an ordinary unmount can disconnect from them. */
final class Abandonment {
  // An unmount that overtakes it leaves the locks on the server.
  private static final Duration DEACTIVATION = Duration.ofSeconds(10);

  private static final class Loss {
    final Target target;
    final boolean wasSilent;
    @Nullable Moment deactivationBegan;
    boolean isDeactivated;

    Loss(Target target, boolean wasSilent) {
      this.wasSilent = wasSilent;
      this.target = target;
    }
  }

  private final Tuning tuning;
  private final Limits limits;
  private final Saver saver;
  private final Log log;
  private final List<Abandoned> earlier;
  private final Map<String, Loss> losses = new LinkedHashMap<>();
  private final Map<String, Reconnection> reconnections = new HashMap<>();
  private final Set<String> refused = new HashSet<>();
  // Asked for in every turn, and there may be hundreds. Null after a change.
  private @Nullable List<Abandoned> all;

  /** Takes what an earlier process gave up. */
  Abandonment(Tuning tuning, Saver saver, List<Abandoned> earlier, Log log) {
    this.tuning = tuning;
    limits = tuning.newLimits();
    this.saver = saver;
    this.earlier = new ArrayList<>(earlier);
    this.log = log;
  }

  /** Takes a reading that was begun at that moment. */
  void saw(Target target, Moment begun) {
    Reconnection reconnection = reconnections.get(target.name());
    if (reconnection != null) {
      reconnection.saw(target, begun);
    }
    // An earlier process may have been killed between its two steps.
    if (!target.active()
        && !has(target.name())
        && earlier.stream().anyMatch(loss -> loss.target().equals(target.label()))) {
      reconnect(target.name(), true, begun);
    }
  }

  private static Tunable active(String target) {
    return new Tunable(target, Parameter.ACTIVE);
  }

  private void reconnect(String target, boolean wasSilent, Moment now) {
    limits.remove(active(target));
    reconnections.computeIfAbsent(
        target, name -> new Reconnection(tuning, active(name), wasSilent, now));
  }

  void giveUp(Target target, boolean wasSilent) {
    if (!has(target.name()) && !refused.contains(target.name())) {
      losses.put(target.name(), new Loss(target, wasSilent));
      changed();
    }
  }

  private void changed() {
    all = null;
    saver.changed();
  }

  boolean has(String target) {
    return losses.containsKey(target);
  }

  /** Returns whether a target that was to be given up has not been. */
  boolean advance(Tick tick, boolean isAllowed) {
    boolean isAnySpared = losses.values().removeIf(loss -> !proceed(loss, isAllowed, tick));
    if (isAnySpared) {
      changed();
    }
    if (!isAllowed) {
      // The node may stay, and all I/O to a deactivated target fails.
      limits.clear();
    }
    reconnections.values().forEach(reconnection -> reconnection.advance(tick));
    return isAnySpared;
  }

  /** Returns false if nothing has been given up, and nothing will be. */
  private boolean proceed(Loss loss, boolean isAllowed, Tick tick) {
    Target target = loss.target;
    if (loss.isDeactivated) {
      return true;
    }
    Tunable active = active(target.name());
    if (loss.deactivationBegan == null) {
      // Saved first, so that a successor's record has it too.
      if (isAllowed && saver.isSettled(tick)) {
        log.write(
            Log.Level.ERROR,
            "giving up "
                + Text.bytes(target.dirtyBytes())
                + " that "
                + target.label()
                + " cannot take before the deadline");
        loss.deactivationBegan = tick.now();
        limits.set(active, "0");
      }
      return isAllowed;
    }
    if (!tuning.isSettled(active)) {
      return true;
    }
    // If it was called off on its way, it may have been written or not, and counts as lost.
    Optional<String> problem = limits.get(active).flatMap(wanted -> tuning.problem(active));
    if (problem.isPresent()) {
      log.warn("cannot give up " + target.label() + ": " + problem.get());
      limits.remove(active);
      refused.add(target.name());
      return false;
    }
    loss.isDeactivated = true;
    // A server that is down would not hear the disconnect either.
    if (target.trouble().isEmpty()) {
      reconnect(target.name(), loss.wasSilent, tick.now());
    }
    return true;
  }

  /** Whether an unmount may follow. */
  boolean isSettled(Tick tick) {
    boolean settled = true;
    for (Loss loss : losses.values()) {
      settled &=
          loss.isDeactivated
              || (loss.deactivationBegan != null
                  && tick.hasReached(loss.deactivationBegan.plus(DEACTIVATION)));
    }
    return settled && !isReconnecting();
  }

  boolean isReconnecting() {
    for (Reconnection reconnection : reconnections.values()) {
      if (!reconnection.isOver()) {
        return true;
      }
    }
    return false;
  }

  boolean hasLosses() {
    return !losses.isEmpty() || !earlier.isEmpty();
  }

  List<Abandoned> all() {
    if (all == null) {
      all = withEarlier();
    }
    return all;
  }

  /**
   * Where a target is given up again, the first try may have discarded nothing, or all but the RPCs
   * in flight. The larger figure covers both.
   */
  private List<Abandoned> withEarlier() {
    Map<String, Long> bytes = new LinkedHashMap<>();
    losses
        .values()
        .forEach(loss -> bytes.merge(loss.target.label(), loss.target.dirtyBytes(), Long::sum));
    earlier.stream()
        .collect(groupingBy(Abandoned::target, LinkedHashMap::new, summingLong(Abandoned::bytes)))
        .forEach((target, before) -> bytes.merge(target, before, Math::max));
    return bytes.entrySet().stream()
        .map(entry -> new Abandoned(entry.getKey(), entry.getValue()))
        .toList();
  }
}
