package lustreguard.shield;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import lustreguard.inventory.FileSystem;
import lustreguard.journal.Log;
import lustreguard.journal.Outage;
import lustreguard.text.Text;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import org.jspecify.annotations.Nullable;

/** Keeps little unwritten and few locks on the guarded Lustre file systems, between evictions. */
public final class Shield {
  private static final Duration LOOK_FOR_NEW_TARGETS = Duration.ofSeconds(10);
  private static final Duration TURN_EVERY = Duration.ofSeconds(1);

  private record Part(SteadyFlush flush, IdleLocks locks) {}

  private final ShieldActions actions;
  private final Log log;
  private final Outage outage;
  private final Map<String, Part> parts = new HashMap<>();
  private ShieldPolicy policy;
  private Optional<Boolean> isSpot = Optional.empty();
  private @Nullable Routine<Integer> ageing;
  private List<FileSystem> aged = List.of();
  private boolean arePollsRare;
  private boolean isPuttingBack;
  private boolean isUntuned;
  private boolean hasSaidSo;

  public Shield(ShieldPolicy policy, ShieldActions actions, Log log) {
    this.policy = policy;
    this.actions = actions;
    this.log = log;
    outage = new Outage(log, "cannot set the age of Lustre's locks", "the locks' age is set now");
  }

  public void setSpot(boolean spot) {
    isSpot = Optional.of(spot);
  }

  /** It takes the turns that the polls bring, and asks for its own only if those are too few. */
  public void setPollInterval(Duration interval) {
    arePollsRare = interval.compareTo(TURN_EVERY) > 0;
  }

  public boolean isOn() {
    return policy.mode() == ShieldPolicy.Mode.ON
        || (policy.mode() == ShieldPolicy.Mode.AUTO && isSpot.orElse(false));
  }

  /** For good, as the agent stops. */
  public void switchOff() {
    policy = ShieldPolicy.OFF;
  }

  /** Whether Lustre's parameters are as the agent found them. */
  public boolean hasPutBack() {
    return isUntuned;
  }

  /** A release has its own flush, so give the shield no turns during one. */
  public void advance(Tick tick, List<FileSystem> guarded) {
    if (!isUntuned) {
      ageLocks(tick, guarded);
    }
    if (!isOn()) {
      return;
    }
    List<FileSystem> lustre = lustreAmong(guarded);
    if (!hasSaidSo && !lustre.isEmpty()) {
      hasSaidSo = true;
      log.info(
          "the shield is on: unwritten data is flushed every "
              + Text.duration(policy.flushInterval())
              + policy
                  .lockAge()
                  .map(age -> ", and locks are kept for " + Text.duration(age))
                  .orElse(""));
    }
    if (arePollsRare && !lustre.isEmpty()) {
      tick.wakeAt(tick.now().plus(TURN_EVERY));
    }
    for (FileSystem fileSystem : lustre) {
      Part part =
          parts.computeIfAbsent(
              fileSystem.name(),
              unused ->
                  new Part(
                      new SteadyFlush(actions, policy.flushInterval(), tick.now()),
                      new IdleLocks(actions, log, tick.now())));
      part.flush().advance(tick, fileSystem);
      part.locks().advance(tick, fileSystem);
    }
  }

  private void ageLocks(Tick tick, List<FileSystem> guarded) {
    if (policy.mode() == ShieldPolicy.Mode.AUTO
        && policy.lockAge().isPresent()
        && isSpot.isEmpty()) {
      return;
    }
    Optional<Duration> age = policy.lockAge().filter(wanted -> isOn());
    ageing = ageing == null ? new Routine<>(tick.now()) : ageing;
    Call<Integer> done = ageing.take().orElse(null);
    if (done != null) {
      done.problem().ifPresentOrElse(outage::down, outage::up);
      isUntuned = isPuttingBack && done.value().isPresent();
      if (isUntuned && done.value().orElse(0) > 0) {
        log.info("put back the age of Lustre's locks");
      }
      ageing.repeatAt(tick.now().plus(LOOK_FOR_NEW_TARGETS), false, LOOK_FOR_NEW_TARGETS);
    }
    if (isPuttingBack != age.isEmpty() || !guarded.equals(aged)) {
      ageing.hurry();
    }
    if (!isUntuned) {
      ageing.ask(
          tick,
          () -> {
            aged = guarded;
            isPuttingBack = age.isEmpty();
            return actions.ageLocks(lustreAmong(guarded), age);
          });
    }
  }

  public Call<Exposure> measure(List<FileSystem> guarded) {
    return actions.measure(lustreAmong(guarded), isOn());
  }

  private static List<FileSystem> lustreAmong(List<FileSystem> guarded) {
    List<FileSystem> lustre = new ArrayList<>();
    for (FileSystem fileSystem : guarded) {
      if (fileSystem.isLustre()) {
        lustre.add(fileSystem);
      }
    }
    return lustre;
  }
}
