package lustreguard.publish;

import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.util.Set;
import lustreguard.record.SchedulerReport;
import lustreguard.time.Moment;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a node's note is written again. A token bucket keeps 5,000 nodes under 100 writes a
 * second. One token is kept for a new job or the end of idleness, which must not go unnoted.
 */
public final class NoteAllowance {
  private static final Duration EACH_TOKEN = Duration.ofMinutes(1);
  private static final int TOKENS = 4;
  private static final long LITTLE_BYTES = 1 << 20;

  // When the bucket will be full again.
  private Moment fullAt;
  private Moment writtenAt;
  private Activity noted = Activity.UNKNOWN;

  public NoteAllowance(Moment now) {
    fullAt = now;
    writtenAt = now;
  }

  public boolean isDue(Activity seen, Moment now) {
    boolean isUrgent =
        !idsOf(noted).containsAll(idsOf(seen))
            || (noted.hasNothingAtStake() && !seen.hasNothingAtStake());
    return !now.isBefore(writtenAt.plus(NodeNote.RENEWED_EVERY))
        || (isUrgent ? hasTokens(1, now) : differs(seen) && hasTokens(2, now));
  }

  private boolean hasTokens(int count, Moment now) {
    return !now.plus(EACH_TOKEN.multipliedBy(TOKENS - count)).isBefore(fullAt);
  }

  private boolean differs(Activity seen) {
    return seen.hasNothingAtStake() != noted.hasNothingAtStake()
        || !idsOf(seen).equals(idsOf(noted))
        || Math.min(1, magnitude(seen.lockedObjects()))
            != Math.min(1, magnitude(noted.lockedObjects()))
        || magnitude(seen.unwrittenBytes()) != magnitude(noted.unwrittenBytes());
  }

  /** Unknown, none, little, and then each doubling. */
  private static int magnitude(@Nullable Long count) {
    return count == null
        ? -1
        : count == 0 ? 0 : 1 + Long.SIZE - Long.numberOfLeadingZeros(count / LITTLE_BYTES);
  }

  private static Set<String> idsOf(Activity activity) {
    return activity.knownJobs().stream().map(SchedulerReport.Job::id).collect(toSet());
  }

  /** For every write, also one that this did not call for. */
  public void written(Activity seen, Moment now) {
    // Never so much debt that an idle node could not say at once that it is busy.
    int most = seen.hasNothingAtStake() ? TOKENS - 1 : TOKENS;
    fullAt =
        fullAt.orLater(now).plus(EACH_TOKEN).orEarlier(now.plus(EACH_TOKEN.multipliedBy(most)));
    writtenAt = now;
    noted = seen;
  }
}
