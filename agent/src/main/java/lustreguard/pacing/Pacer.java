package lustreguard.pacing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import lustreguard.lustre.Parameter;
import lustreguard.lustre.Target;
import lustreguard.time.Moment;
import lustreguard.tuning.Limits;
import lustreguard.tuning.Tunable;
import lustreguard.tuning.Tuning;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one file system's dirty limits, and on a slow link its RPC windows, in step with its rate.
 */
final class Pacer {
  // What a node that has never written is taken to manage, in bytes a second.
  private static final double FIRST_RATE = 2 << 20;
  // A budget is set this far below what is allowed, and raised only once it is further below than
  // that, so that not every sample changes it.
  private static final double HEADROOM = 0.9;
  private static final double RAISED_BELOW = 0.75;
  private static final Duration BUSY_FOR = Duration.ofSeconds(3);
  // RPCs in flight cannot be called back, and a link that slows down is left with them.
  private static final double SECONDS_IN_FLIGHT = 0.5;
  // In the last minute, the most that one more RPC to each busy target may take to arrive.
  private static final double SECONDS_FOR_ONE_MORE = 1.5;
  // Reads share the window, so it is short only while writers are held up.
  private static final Duration SHORT_WINDOW_FOR = Duration.ofSeconds(5);

  private final Tuning tuning;
  private final Limits limits;
  private final WriteRate rate = new WriteRate();
  private final DrainProbe probe;
  private final Map<String, Moment> lastBusy = new HashMap<>();
  private Bandwidth bandwidth = Bandwidth.UNKNOWN;
  private @Nullable DirtySample latest;
  private @Nullable Moment heldUpAt;
  private Moment lastArrival;
  private double lastWait;
  private @Nullable Moment lastMinuteBegan;
  private @Nullable DirtyBudget budget;

  Pacer(Tuning tuning, Moment now) {
    this.tuning = tuning;
    limits = tuning.newLimits();
    probe = new DrainProbe(now);
    lastArrival = now;
  }

  void saw(DirtySample sample) {
    boolean wasTimed = latest != null && rate.learn(latest, sample);
    if (wasTimed && requireNonNull(latest).isFull() && sample.isFull()) {
      heldUpAt = sample.at();
    }
    if (latest == null
        || latest.total() < PacingActions.WRITING
        || sample.total() < latest.total()
        || !sample.written().equals(latest.written())) {
      lastWait =
          latest == null || latest.total() < PacingActions.WRITING
              ? 0
              : secondsSince(lastArrival, sample);
      lastArrival = sample.at();
    }
    probe.saw(sample, wasTimed, rate.isMeasured());
    sample
        .dirty()
        .forEach(
            (target, dirty) -> {
              if (dirty.bytes() >= PacingActions.WRITING) {
                lastBusy.put(target, sample.at());
                checkLimit(new Tunable(target, Parameter.MAX_DIRTY_MB), dirty.limit());
              }
            });
    lastBusy.values().removeIf(at -> at.plus(BUSY_FOR).isBefore(sample.at()));
    bandwidth = rate.bandwidth();
    latest = sample;
  }

  private static double secondsSince(Moment moment, DirtySample sample) {
    return sample.at().since(moment).toNanos() / 1e9;
  }

  /** Lustre raises it by itself whenever it connects. */
  private void checkLimit(Tunable limit, long bytes) {
    if (limits.get(limit).filter(wanted -> Parameter.number(wanted) < bytes >> 20).isPresent()) {
      tuning.compare(limit);
    }
  }

  /** Lets jobs be that far ahead of the servers. */
  void limit(List<String> targets, Duration ahead, boolean isLastMinute, Moment now) {
    double allowed =
        Math.max(
            Target.USUAL_RPC_BYTES / HEADROOM + 1,
            (rate.isMeasured()
                    ? rate.bytesPerSecond()
                    : Math.max(FIRST_RATE, rate.bytesPerSecond()))
                * (ahead.toMillis() / 1e3));
    long bytes =
        budget != null && budget.bytes() <= allowed && budget.bytes() >= allowed * RAISED_BELOW
            ? budget.bytes()
            : (long) (allowed * HEADROOM);
    OptionalLong window = window(isLastMinute, now);
    lastMinuteBegan = isLastMinute ? requireNonNullElse(lastMinuteBegan, now) : null;
    DirtyBudget next =
        new DirtyBudget(
            bytes,
            targets,
            Set.copyOf(lastBusy.keySet()),
            probe.mebibytes(),
            varied(window, now),
            // So that a first write's connect does not raise the limit under a job that is saving.
            isLastMinute ? window : OptionalLong.empty());
    if (!next.equals(budget)) {
      budget = next;
      limits.replaceAll(next.limits());
    }
  }

  /**
   * The busy targets share the time in flight. osc_max_rpc_in_flight lets one more RPC go than the
   * window says, so even with 1 the link does not wait for an answer.
   */
  private OptionalLong window(boolean isLastMinute, Moment now) {
    boolean isSlow =
        rate.isMeasured()
            && heldUpAt != null
            && (isLastMinute || now.isBefore(heldUpAt.plus(SHORT_WINDOW_FOR)));
    long each = (long) (rate.rpcsPerSecond() * SECONDS_IN_FLIGHT / Math.max(1, lastBusy.size()));
    return isSlow ? OptionalLong.of(Math.max(1, each - 1)) : OptionalLong.empty();
  }

  /**
   * One longer every other second of the last minute. Whenever osc_check_rpcs finds the window
   * full, the next file loses its turn. With a steady length that is always the same one of two,
   * which may be a checkpoint beside a large output.
   */
  private OptionalLong varied(OptionalLong window, Moment now) {
    long turn = now.nanos() / Tuning.changeInterval(lastBusy.size()).toNanos();
    boolean isDue = lastMinuteBegan != null && turn % 2 == 0 && canAffordOneMore(lastMinuteBegan);
    return window.isPresent() && isDue && rate.bytesPerSecond() > 0
        ? OptionalLong.of(window.getAsLong() + 1)
        : window;
  }

  /** A link that has collapsed since then shows first as a long wait for the next RPC. */
  private boolean canAffordOneMore(Moment since) {
    if (latest == null || secondsSince(since, latest) < SECONDS_FOR_ONE_MORE) {
      return false;
    }
    double waited = Math.max(lastWait, secondsSince(lastArrival, latest));
    double forOne = Math.max(waited, bandwidth.rpcBytes() / rate.bytesPerSecond());
    return forOne * lastBusy.size() <= SECONDS_FOR_ONE_MORE;
  }

  void lift() {
    budget = null;
    limits.clear();
  }

  Optional<DirtySample> latest() {
    return Optional.ofNullable(latest);
  }

  Bandwidth bandwidth() {
    return bandwidth;
  }
}
