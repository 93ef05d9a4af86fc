package lustreguard.pacing;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import lustreguard.inventory.FileSystem;
import lustreguard.inventory.GuardedClients;
import lustreguard.lustre.Target;
import lustreguard.time.Moment;
import lustreguard.time.NoticeTimes;
import lustreguard.time.Tick;
import lustreguard.tuning.Tuning;
import lustreguard.work.Call;
import lustreguard.work.PeriodicCall;

/** Samples each guarded Lustre file system while that is needed, and has its {@link Pacer} act. */
public final class Pacing {

  private static final Duration WHILE_IDLE = Duration.ofSeconds(2);
  private static final Duration WHILE_WRITING = Duration.ofSeconds(1);
  private static final Duration AT_THE_LIMIT = Duration.ofMillis(250);
  private static final Duration WHILE_SAVING = Duration.ofMillis(100);
  // So that a node which writes nothing pays no more for 500 OSTs than for 200.
  private static final Duration IDLE_REST_PER_TARGET = Duration.ofMillis(10);

  /** Samples are taken under the shield, and in the last minute. */
  private record Mode(
      Optional<Duration> flushInterval, Optional<Duration> ahead, boolean isLastMinute) {}

  private record Part(GuardedClients.Entry entry, Pacer pacer, PeriodicCall<DirtySample> samples) {}

  private final PacingActions actions;
  private final Tuning tuning;
  private final GuardedClients clients;
  private final Optional<Duration> maxUnwritten;
  private final Map<String, Part> parts = new LinkedHashMap<>();
  private Mode mode = new Mode(Optional.empty(), Optional.empty(), false);

  /** With no time, it only measures. */
  public Pacing(
      PacingActions actions,
      Tuning tuning,
      GuardedClients clients,
      Optional<Duration> maxUnwritten) {
    this.actions = actions;
    this.tuning = tuning;
    this.clients = clients;
    this.maxUnwritten = maxUnwritten;
  }

  /** The list of clients has changed. */
  public void follow(Moment now) {
    Map<String, Part> earlier = new HashMap<>(parts);
    parts.clear();
    for (GuardedClients.Entry entry : clients.entries()) {
      Part known = earlier.remove(entry.fileSystem().name());
      Part part =
          known == null
              ? new Part(entry, new Pacer(tuning, now), new PeriodicCall<>(now))
              : new Part(entry, known.pacer(), known.samples());
      parts.put(entry.fileSystem().name(), part);
      refresh(part, now);
    }
    earlier.values().forEach(gone -> gone.pacer().lift());
  }

  /**
   * Takes a turn.
   *
   * @param flushInterval the shield's, if that is on
   * @param deadline when the VM may be taken, if an event says so
   */
  public void advance(Tick tick, Optional<Duration> flushInterval, Optional<Moment> deadline) {
    boolean isLastMinute =
        deadline.isPresent() && tick.hasReached(deadline.get().minus(NoticeTimes.PACING_BEGINS));
    if (isLastMinute != mode.isLastMinute() || !flushInterval.equals(mode.flushInterval())) {
      mode = new Mode(flushInterval, ahead(flushInterval.isPresent(), isLastMinute), isLastMinute);
      parts.values().forEach(part -> refresh(part, tick.now()));
    }
    if (isLastMinute || flushInterval.isPresent()) {
      for (Part part : parts.values()) {
        sample(part, tick);
      }
    }
  }

  private Optional<Duration> ahead(boolean hasShield, boolean isLastMinute) {
    if (isLastMinute) {
      return maxUnwritten.map(time -> Collections.min(List.of(time, NoticeTimes.PACED_BACKLOG)));
    }
    return hasShield ? maxUnwritten : Optional.empty();
  }

  private void refresh(Part part, Moment now) {
    part.samples().hurry();
    limit(part, now);
  }

  private void limit(Part part, Moment now) {
    mode.ahead()
        .ifPresentOrElse(
            ahead -> part.pacer().limit(part.entry().targets(), ahead, mode.isLastMinute(), now),
            part.pacer()::lift);
  }

  private void sample(Part part, Tick tick) {
    Call<DirtySample> call = part.samples().take().orElse(null);
    if (call != null) {
      call.value().ifPresent(sample -> accept(part, sample, tick));
      Duration interval = interval(part);
      boolean isDirty = call.value().filter(sample -> sample.total() > 0).isPresent();
      part.samples().repeatAt(call.started().plus(interval), isDirty, interval);
    }
    part.samples()
        .ask(
            tick,
            () -> actions.sample(part.entry().targets(), mode.isLastMinute() || isWriting(part)));
  }

  private void accept(Part part, DirtySample sample, Tick tick) {
    if (part.pacer().latest().filter(last -> sample.counted() < last.counted()).isPresent()) {
      clients.listAgain();
      tick.wakeAt(tick.now());
    }
    part.pacer().saw(sample);
    limit(part, tick.now());
  }

  private static boolean isWriting(Part part) {
    return part.pacer().latest().filter(last -> last.total() >= PacingActions.WRITING).isPresent();
  }

  private Duration interval(Part part) {
    int targets = part.entry().targets().size();
    int busy = part.pacer().latest().map(last -> last.dirty().size()).orElse(0);
    // A sample reads two files of each target, and a third of each that is being written to.
    int files = 2 * (targets + busy);
    if (mode.isLastMinute()) {
      return Target.readingInterval(isWriting(part) ? WHILE_SAVING : AT_THE_LIMIT, files);
    }
    Duration flush = mode.flushInterval().orElseThrow();
    Duration wanted =
        mode.ahead().isEmpty()
            ? flush
            : Collections.min(List.of(flush, Target.readingInterval(whilePaced(part), files)));
    return busy > 0
        ? wanted
        : Collections.max(List.of(wanted, IDLE_REST_PER_TARGET.multipliedBy(targets)));
  }

  private static Duration whilePaced(Part part) {
    if (part.pacer().latest().filter(DirtySample::isNearlyFull).isPresent()) {
      return AT_THE_LIMIT;
    }
    return isWriting(part) ? WHILE_WRITING : WHILE_IDLE;
  }

  public Optional<DirtySample> latest(FileSystem fileSystem) {
    Part part = parts.get(fileSystem.name());
    return part == null ? Optional.empty() : part.pacer().latest();
  }

  public Bandwidth bandwidth(FileSystem fileSystem) {
    Part part = parts.get(fileSystem.name());
    return part == null ? Bandwidth.UNKNOWN : part.pacer().bandwidth();
  }
}
