package lustreguard.pacing;

import static java.util.stream.Collectors.toMap;

import java.time.Duration;
import java.util.Map;
import lustreguard.time.Moment;

/**
 * Makes the rate show where Lustre's statistics cannot be read, as under Secure Boot. A waiting
 * writer refills whatever arrives, so the limit is halved for a moment and the fall is timed. The
 * other half keeps the link busy.
 */
final class DrainProbe {
  private static final Duration LONGEST = Duration.ofSeconds(3);
  private static final Duration PAUSE = Duration.ofSeconds(1);

  private Map<String, Long> mebibytes = Map.of();
  private Moment since;

  DrainProbe(Moment now) {
    since = now.minus(PAUSE);
  }

  /**
   * Takes a sample in.
   *
   * @param wasTimed the time since the last one showed the rate
   */
  void saw(DirtySample sample, boolean wasTimed, boolean isRateKnown) {
    Moment now = sample.at();
    if (!mebibytes.isEmpty()) {
      if (since.plus(LONGEST).isBefore(now)
          || mebibytes.entrySet().stream()
              .anyMatch(limit -> sample.bytesOf(limit.getKey()) <= limit.getValue() << 20)) {
        mebibytes = Map.of();
        since = now;
      }
    } else if (!wasTimed
        && sample.written().isEmpty()
        && sample.isFull()
        && (!isRateKnown || since.plus(PAUSE).isBefore(now))) {
      mebibytes =
          sample.backlogged().stream()
              .collect(
                  toMap(target -> target, target -> Math.max(1, sample.bytesOf(target) >> 21)));
      since = now;
    }
  }

  /** The limits that it needs now, by target. */
  Map<String, Long> mebibytes() {
    return mebibytes;
  }
}
