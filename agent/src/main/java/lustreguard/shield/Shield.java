package lustreguard.shield;

import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import lustreguard.inventory.FileSystem;
import lustreguard.inventory.GuardedClients;
import lustreguard.journal.Log;
import lustreguard.lustre.Parameter;
import lustreguard.pacing.DirtySample;
import lustreguard.pacing.Pacing;
import lustreguard.text.Text;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.tuning.Limits;
import lustreguard.tuning.Tunable;
import lustreguard.tuning.Tuning;
import lustreguard.work.Call;

/** Keeps little unwritten and few locks on the guarded Lustre file systems, between evictions. */
public final class Shield {
  private static final Duration TURN_EVERY = Duration.ofSeconds(1);
  private static final Duration RECENT = Duration.ofSeconds(12);
  private static final int MANY_TARGETS = 100;

  private record Part(SteadyFlush flush, IdleLocks locks, Optional<CacheTrim> cache) {}

  private final ShieldPolicy policy;
  private final ShieldActions actions;
  private final GuardedClients clients;
  private final Pacing pacing;
  private final Limits lockAge;
  private final Log log;
  private final Map<String, Part> parts = new HashMap<>();
  private List<GuardedClients.Entry> aged = List.of();
  private boolean isSpot;
  private boolean arePollsRare;
  private boolean hasSaidSo;

  public Shield(
      ShieldPolicy policy,
      ShieldActions actions,
      GuardedClients clients,
      Pacing pacing,
      Tuning tuning,
      Log log) {
    this.policy = policy;
    this.actions = actions;
    this.clients = clients;
    this.pacing = pacing;
    this.log = log;
    lockAge = tuning.newLimits();
  }

  public void setSpot(boolean spot) {
    isSpot = spot;
  }

  /** It takes the turns that the polls bring, and asks for its own only if those are too few. */
  public void setPollInterval(Duration interval) {
    arePollsRare = interval.compareTo(TURN_EVERY) > 0;
  }

  public boolean isOn() {
    return policy.mode() == ShieldPolicy.Mode.ON
        || (policy.mode() == ShieldPolicy.Mode.AUTO && isSpot);
  }

  /** Empty while it is off. */
  public Optional<Duration> flushInterval() {
    return isOn() ? Optional.of(policy.flushInterval()) : Optional.empty();
  }

  /** A release has its own flush, so give the shield no turns during one. */
  public void advance(Tick tick) {
    List<GuardedClients.Entry> guarded = isOn() ? clients.entries() : List.of();
    if (!guarded.equals(aged)) {
      aged = guarded;
      policy.lockAge().ifPresent(age -> ageLocks(guarded, age));
    }
    if (guarded.isEmpty()) {
      return;
    }
    if (!hasSaidSo) {
      hasSaidSo = true;
      log.info(
          "the shield is on: unwritten data is flushed every "
              + Text.duration(policy.flushInterval())
              + policy
                  .lockAge()
                  .map(age -> ", and locks are kept for " + Text.duration(age))
                  .orElse(""));
    }
    if (arePollsRare) {
      tick.wakeAt(tick.now().plus(TURN_EVERY));
    }
    for (GuardedClients.Entry entry : guarded) {
      FileSystem fileSystem = entry.fileSystem();
      Part part = parts.computeIfAbsent(fileSystem.name(), unused -> newPart(tick.now()));
      pacing
          .latest(fileSystem)
          .ifPresent(sample -> part.flush().advance(tick.now(), fileSystem, sample));
      part.locks().advance(tick, entry);
      part.cache().ifPresent(cache -> cache.advance(tick, part.locks().locked()));
    }
  }

  private Part newPart(Moment now) {
    return new Part(
        new SteadyFlush(actions, policy.flushInterval(), now),
        new IdleLocks(actions, log, now),
        policy.maxCached().stream()
            .mapToObj(bytes -> new CacheTrim(actions, bytes, log, now))
            .findFirst());
  }

  private void ageLocks(List<GuardedClients.Entry> guarded, Duration age) {
    String millis = Long.toString(age.toMillis());
    Map<Tunable, String> limits = new LinkedHashMap<>();
    for (GuardedClients.Entry entry : guarded) {
      for (String target : entry.targets()) {
        limits.put(new Tunable(target, Parameter.LOCK_AGE), millis);
        limits.put(new Tunable(target, Parameter.LOCK_SCAN_PERIOD), "1");
        limits.put(new Tunable(target, Parameter.LOCK_POLICY), "LRU");
      }
    }
    lockAge.replaceAll(limits);
  }

  /** Of hundreds of targets, it gives what has been read anyway, if that is recent. */
  public Call<Exposure> measure(List<FileSystem> guarded, Moment now) {
    List<FileSystem> lustre = guarded.stream().filter(FileSystem::isLustre).toList();
    return alreadyRead(now.minus(RECENT))
        .filter(known -> clients.entries().size() == lustre.size())
        .map(actions::answer)
        .orElseGet(() -> actions.measure(lustre, isOn()));
  }

  private Optional<Exposure> alreadyRead(Moment since) {
    long targets = 0;
    long unwritten = 0;
    long locks = 0;
    for (GuardedClients.Entry entry : clients.entries()) {
      Part part = parts.get(entry.fileSystem().name());
      OptionalLong own =
          part == null ? OptionalLong.empty() : part.locks().lockedObjectsSince(since);
      DirtySample sample = pacing.latest(entry.fileSystem()).orElse(null);
      if (own.isEmpty()
          || sample == null
          || sample.at().isBefore(since)
          || sample.counted() < entry.targets().size()) {
        return Optional.empty();
      }
      targets += sample.counted();
      unwritten += sample.total();
      locks += own.getAsLong();
    }
    return targets < MANY_TARGETS
        ? Optional.empty()
        : Optional.of(new Exposure(isOn(), unwritten, locks));
  }
}
