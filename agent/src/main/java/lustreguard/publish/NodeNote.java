package lustreguard.publish;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import lustreguard.record.EventRecord;
import org.jspecify.annotations.Nullable;

/**
 * A node's word that it is there. Each boot has one, which the agent renews.
 *
 * @param startedAt when this agent started
 * @param mountedAt when a guarded file system last appeared; null if this agent has seen none
 * @param mounted whether one is there now
 * @param stopped the agent was told to stop, so its silence means nothing
 * @param uptimeMs how long the VM had been up; null if that is not known
 */
public record NodeNote(
    int format,
    EventRecord.NodeNames node,
    Author author,
    Instant startedAt,
    Instant seenAt,
    @Nullable Instant mountedAt,
    boolean mounted,
    boolean stopped,
    @Nullable Long uptimeMs,
    Activity activity) {
  /** Even if nothing has changed. */
  public static final Duration RENEWED_EVERY = Duration.ofMinutes(5);

  /** One renewal may fail, and two machines' clocks may differ. */
  public static final Duration SILENT_AFTER = RENEWED_EVERY.multipliedBy(2).plusMinutes(1);

  public NodeNote {
    requireNonNull(node);
    requireNonNull(author);
    requireNonNull(startedAt);
    requireNonNull(seenAt);
    // A stored file may lack this key.
    activity = requireNonNullElse(activity, Activity.UNKNOWN);
  }

  public String key() {
    return key(node);
  }

  static String key(EventRecord.NodeNames node) {
    return EventRecord.key(node.vmName(), node.bootId());
  }
}
