package lustreguard.shield;

import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import lustreguard.inventory.FileSystem;
import lustreguard.linux.Mount;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import org.jspecify.annotations.Nullable;

/** Syncs one file system at intervals, while it has anything unwritten. */
final class SteadyFlush {
  // A syncfs blocks the writeback thread until it ends, and with it a release's small files.
  private static final Duration LONGEST_SYNC = Duration.ofSeconds(4);
  private static final long ALWAYS_SYNCED = 16 << 20;
  private static final int MOST_MOUNTS = 8;
  // To list the targets costs more than to read them, and few come without a mount.
  private static final Duration LIST_TARGETS_EVERY = Duration.ofSeconds(10);

  private final ShieldActions actions;
  private final Duration interval;
  private final Routine<ShieldActions.Unwritten> looks;
  private final Map<Mount, Call<Boolean>> syncs = new LinkedHashMap<>();
  private List<String> targets = List.of();
  private @Nullable FileSystem listedFor;
  private Moment listedAt;
  private long bytesBeingSynced;
  private long lastBytes;
  private Moment lastLook;
  // The most that the servers are known to take in a second.
  private double bandwidth;

  SteadyFlush(ShieldActions actions, Duration interval, Moment now) {
    this.actions = actions;
    this.interval = interval;
    looks = new Routine<>(now);
    lastLook = now;
    listedAt = now;
  }

  void advance(Tick tick, FileSystem fileSystem) {
    if (!syncs.isEmpty()) {
      learnFromSyncs(tick.now());
    }
    Call<ShieldActions.Unwritten> look = looks.take().orElse(null);
    if (look != null) {
      ShieldActions.Unwritten unwritten = look.value().orElse(ShieldActions.Unwritten.UNKNOWN);
      targets = unwritten.counted();
      looks.repeatAt(look.started().plus(interval), unwritten.bytes() > 0, interval);
      if (look.value().isPresent()) {
        learn(lastBytes - unwritten.bytes(), look.started().since(lastLook));
        lastBytes = unwritten.bytes();
        lastLook = look.started();
      }
      if (unwritten.bytes() > 0 && !unwritten.isHeldUp() && isQuick(unwritten.bytes())) {
        sync(fileSystem, unwritten.bytes());
      }
    }
    looks.ask(tick, () -> look(fileSystem, tick.now()));
  }

  private Call<ShieldActions.Unwritten> look(FileSystem fileSystem, Moment now) {
    if (!Objects.equals(fileSystem, listedFor)
        || !now.isBefore(listedAt.plus(LIST_TARGETS_EVERY))) {
      targets = List.of();
      listedAt = now;
    }
    listedFor = fileSystem;
    return actions.readUnwritten(fileSystem, targets);
  }

  private boolean isQuick(long bytes) {
    return bytes <= Math.max(ALWAYS_SYNCED, bandwidth * LONGEST_SYNC.toSeconds());
  }

  private void sync(FileSystem fileSystem, long bytes) {
    if (syncs.isEmpty()) {
      bytesBeingSynced = bytes;
      // Mounts of one source may be several clients, and the table does not say.
      fileSystem.seen().mounts().stream()
          .sorted(Comparator.comparing(mount -> !mount.root().equals("/")))
          .limit(MOST_MOUNTS)
          .forEach(mount -> syncs.put(mount, actions.sync(mount)));
    }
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
