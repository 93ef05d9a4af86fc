package lustreguard.events;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** How polling has gone since the agent started. The problem is null while it goes well. */
public record PollHealth(
    long successes, long failures, @Nullable Instant lastSuccess, @Nullable String problem) {}
