package lustreguard.shield;

import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import lustreguard.inventory.FileSystem;
import lustreguard.linux.Mount;
import lustreguard.pacing.DirtySample;
import lustreguard.time.Moment;
import lustreguard.work.Call;
import org.jspecify.annotations.Nullable;

/** Syncs one file system at intervals, while it has anything unwritten. */
final class SteadyFlush {
  // A syncfs blocks the writeback thread until it ends, and with it a release's small files.
  private static final Duration LONGEST_SYNC = Duration.ofSeconds(4);
  private static final long ALWAYS_SYNCED = 16 << 20;
  private static final int MOST_MOUNTS = 8;
  // So that a sample which comes a moment early does not put the sync off until the next.
  private static final Duration EARLY = Duration.ofMillis(50);

  private final ShieldActions actions;
  private final Duration interval;
  private final Map<Mount, Call<Boolean>> syncs = new LinkedHashMap<>();
  private @Nullable DirtySample last;
  private Moment nextSync;
  private long bytesBeingSynced;
  // The most that the servers are known to take in a second.
  private double bandwidth;

  SteadyFlush(ShieldActions actions, Duration interval, Moment now) {
    this.actions = actions;
    this.interval = interval;
    nextSync = now;
  }

  void advance(Moment now, FileSystem fileSystem, DirtySample sample) {
    if (!syncs.isEmpty()) {
      learnFromSyncs(now);
    }
    if (last != null && last.at().equals(sample.at())) {
      return;
    }
    long bytes = sample.total();
    if (last != null) {
      // An RPC that arrives just after one sample would make a short time look fast.
      learn(last.total() - bytes, Collections.max(List.of(interval, sample.at().since(last.at()))));
    }
    last = sample;
    if (bytes > 0 && syncs.isEmpty() && isQuick(bytes) && !sample.at().isBefore(nextSync)) {
      nextSync = sample.at().plus(interval).minus(EARLY);
      bytesBeingSynced = bytes;
      // Mounts of one source may be several clients, and the table does not say.
      fileSystem.seen().mounts().stream()
          .sorted(Comparator.comparing(mount -> !mount.root().equals("/")))
          .limit(MOST_MOUNTS)
          .forEach(mount -> syncs.put(mount, actions.sync(mount, sample.dirty().keySet())));
    }
  }

  private boolean isQuick(long bytes) {
    return bytes <= Math.max(ALWAYS_SYNCED, bandwidth * LONGEST_SYNC.toSeconds());
  }

  private void learnFromSyncs(Moment now) {
    if (syncs.values().stream().allMatch(Call::isDone)) {
      Duration took = now.since(syncs.values().iterator().next().started());
      if (took.compareTo(LONGEST_SYNC) > 0) {
        bandwidth = 0;
      }
      if (syncs.values().stream().allMatch(sync -> sync.value().orElse(false))) {
        learn(bytesBeingSynced, took);
      }
      syncs.clear();
    }
  }

  private void learn(long bytes, Duration took) {
    bandwidth = Math.max(bandwidth, bytes * 1e9 / Math.max(1, took.toNanos()));
  }
}
