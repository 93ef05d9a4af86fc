package lustreguard.release;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import lustreguard.inventory.FileSystem;
import lustreguard.kernel.Writer;
import lustreguard.linux.ProcessId;
import lustreguard.record.OpenFile;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import org.jspecify.annotations.Nullable;

/** Notes which files are open for writing while jobs are being ended, for their owners. */
final class OpenFiles {
  /** The most that the first listing delays the release. */
  private static final Duration PATIENCE = Duration.ofMillis(250);

  private static final Duration INTERVAL = Duration.ofMillis(500);
  // So that one job cannot crowd out another's.
  private static final int MOST_PER_JOB = 100;
  private static final int MOST = 2000;

  private final Actions actions;
  private final Map<ProcessId, Writer> lastSeen = new LinkedHashMap<>();
  private final Map<String, Integer> writersOfUser = new HashMap<>();
  private @Nullable Call<List<Writer>> listing;
  private @Nullable Call<List<Writer>> first;
  private Moment next;

  OpenFiles(Actions actions, Moment now) {
    this.actions = actions;
    next = now;
  }

  /** Takes the file systems whose holders have yet to be killed. */
  void advance(Tick tick, List<FileSystem> inUse) {
    if (listing != null && listing.isDone()) {
      listing.value().orElse(List.of()).forEach(this::note);
      listing = null;
      next = tick.now().plus(INTERVAL);
    }
    if (listing == null && !inUse.isEmpty() && tick.hasReached(next)) {
      listing =
          actions.listWriters(
              inUse.stream().flatMap(found -> found.device().stream()).collect(toSet()));
      first = requireNonNullElse(first, listing);
    }
  }

  private void note(Writer writer) {
    ProcessId id = writer.process().id();
    if (lastSeen.containsKey(id) || writersOfUser.merge(writer.user(), 1, Integer::sum) <= MOST) {
      lastSeen.put(id, writer);
    }
  }

  /** Whether jobs may be signalled now, without taking their descriptors with them unseen. */
  boolean hasListed(Tick tick) {
    return first == null || first.isSettled(tick, PATIENCE);
  }

  /** Each process's, as it was last seen with any. */
  List<OpenFile> all() {
    Map<String, Set<OpenFile>> byJob = new LinkedHashMap<>();
    for (Writer writer : lastSeen.values()) {
      Set<OpenFile> files =
          byJob.computeIfAbsent(
              writer.user() + " " + writer.job(), unused -> new LinkedHashSet<>());
      for (String path : writer.paths()) {
        if (files.size() < MOST_PER_JOB) {
          files.add(new OpenFile(path, writer.process().uid(), writer.user(), writer.job()));
        }
      }
    }
    int share = Math.max(1, MOST / Math.max(1, byJob.size()));
    return byJob.values().stream()
        .flatMap(files -> files.stream().limit(share))
        .limit(MOST)
        .toList();
  }
}
