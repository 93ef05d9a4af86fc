package lustreguard.linux;

import static java.util.Comparator.comparingInt;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import lustreguard.time.Clock;
import lustreguard.time.Moment;
import lustreguard.work.FanOut;
import lustreguard.work.ThreadPools;
import lustreguard.work.Workers;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the {@link WriteHistory} of one file system, on a thread that sleeps while nothing is
 * written. It touches the file system only in answer to an event, so just after a job has.
 */
public final class WriteWatch {
  /** New processes may be short-lived, and can only be asked for their job while they live. */
  private static final Duration SHORTEST_PAUSE = Duration.ofMillis(100);

  /** The kernel's queue takes 16,384 events. */
  private static final Duration LONGEST_PAUSE = Duration.ofMillis(800);

  private static final int MANY_EVENTS = 2048;
  private static final int MOST_BATCHES = 16;
  private static final Duration LOOK_UP_EVERY = Duration.ofSeconds(1);
  private static final Duration LOOKUP_PATIENCE = Duration.ofMillis(250);
  private static final Duration CHECK_EVERY = Duration.ofSeconds(5);

  /** Tells when the file system's data has left the node. */
  @FunctionalInterface
  public interface Flushes {
    /** A moment before which nothing that was written is still unwritten, if one is known. */
    Optional<Moment> flushedBefore();
  }

  /** What it knows now. */
  public record Snapshot(List<ClosedFile> files, Set<WriteGap> gaps) {}

  private final Clock clock;
  private final Fanotify fanotify;
  private final Optional<Flushes> flushes;
  private final FanOut<Moment, Boolean> lookups;
  private final AtomicInteger references = new AtomicInteger();
  // Held for as long as a server takes. This object's own lock never is.
  private final Object lookingUp = new Object();
  private final WriteHistory history = new WriteHistory();
  private final EventWriters writers;
  private volatile List<Mount> marked = List.of();
  private volatile long marks;
  private volatile boolean hasUnmarkedMount = true;
  private boolean isClosed;

  /** Without flushes to go by, a file is forgotten only to make room. */
  public WriteWatch(ThreadPools pools, Optional<Flushes> flushes) throws IOException {
    clock = pools.clock();
    this.flushes = flushes;
    writers = new EventWriters(pools);
    lookups = new FanOut<>(clock, pools.side(), LOOKUP_PATIENCE);
    fanotify = new Fanotify();
    try {
      Workers.spawn("watch-writes", this::run);
    } catch (OutOfMemoryError noThread) {
      fanotify.close();
      throw new IOException("the node has no pid left for a thread", noThread);
    }
  }

  /**
   * Watches these mounts of the file system. Each {@code mount -t lustre} has a superblock of its
   * own, and a remount can look just like the mount before it. Blocks while a server is down.
   */
  public void cover(List<Mount> mounts) throws IOException {
    long before = fanotify.countMarks();
    if (mounts.equals(marked) && before == marks && !hasUnmarkedMount) {
      return;
    }
    hasUnmarkedMount = true;
    IOException failure = null;
    int reached = 0;
    references.incrementAndGet();
    try {
      for (Mount mount : mounts) {
        try (Fd root = PrivateRoot.open(Namespace.OWN, mount)) {
          fanotify.mark(root);
          reached++;
        } catch (Errno e) {
          // A mount that has been covered or detached since keeps its mark.
          failure = e.meansGone() && before > 0 ? failure : e;
        }
      }
    } finally {
      references.decrementAndGet();
    }
    marked = mounts.stream().toList();
    marks = fanotify.countMarks();
    hasUnmarkedMount = failure != null;
    if (reached > 0 && marks > before) {
      noteLateStart();
    }
    if (failure != null) {
      throw failure;
    }
  }

  private synchronized void noteLateStart() {
    history.missed(WriteGap.LATE_START, clock.now());
    if (!isClosed) {
      fanotify.interrupt();
    }
  }

  /** Whether a copy of a mount is open, whose closing may be what tears the file system down. */
  public boolean holdsReference() {
    return references.get() > 0;
  }

  /** A syncfs that began then has ended. It reaches one superblock, and there may be more. */
  public synchronized void synced(Moment begun) {
    if (marks == 1) {
      history.forgetBefore(begun);
    }
  }

  /** With the events until now. It does not wait long for a server, and leaves names out then. */
  public Snapshot snapshot() {
    drain();
    if (hasQuestions() || holdsReference()) {
      lookups.ask(clock.now(), unused -> lookUp());
    }
    synchronized (this) {
      Set<WriteGap> gaps = new HashSet<>(history.gaps());
      if (hasUnmarkedMount) {
        gaps.add(WriteGap.UNWATCHED);
      }
      return new Snapshot(history.files(), gaps);
    }
  }

  public synchronized void close() {
    if (!isClosed) {
      isClosed = true;
      fanotify.interrupt();
    }
  }

  private void run() {
    Duration pause = SHORTEST_PAUSE;
    Moment nextLookup = clock.now();
    Moment nextCheck = clock.now();
    while (isOpen()) {
      Moment due = hasQuestions() ? nextLookup : mayForget() ? nextCheck : null;
      fanotify.await(Optional.ofNullable(due).map(clock.now()::until));
      int events = drain();
      if (hasQuestions() && !clock.now().isBefore(nextLookup)) {
        lookUp();
        nextLookup = clock.now().plus(LOOK_UP_EVERY);
      }
      if (mayForget() && !clock.now().isBefore(nextCheck)) {
        flushes.orElseThrow().flushedBefore().ifPresent(this::forgetBefore);
        nextCheck = clock.now().plus(CHECK_EVERY);
      }
      if (events > 0) {
        // Events that gather are merged, and take one wake-up between them.
        pause = nextPause(pause, events);
        LockSupport.parkNanos(pause.toNanos());
      }
    }
    fanotify.close();
  }

  private synchronized Duration nextPause(Duration last, int events) {
    Duration longer = last.multipliedBy(2);
    return events >= MANY_EVENTS || writers.hasMetNewcomer()
        ? SHORTEST_PAUSE
        : longer.compareTo(LONGEST_PAUSE) < 0 ? longer : LONGEST_PAUSE;
  }

  /** Returns the number of events. It ends even if they come faster than they are read. */
  private synchronized int drain() {
    int count = 0;
    for (int batch = 0; batch < MOST_BATCHES && !isClosed; batch++) {
      List<FanotifyEvent> events = fanotify.read(MANY_EVENTS);
      Moment now = clock.now();
      Set<Integer> pids = new HashSet<>();
      for (FanotifyEvent event : events) {
        pids.add(event.pid());
      }
      // The kernel's own events have no pid, nor have those from outside the agent's namespace.
      pids.remove(0);
      if (!events.isEmpty()) {
        history.add(events, writers.of(pids), now);
      }
      count += events.size();
      if (events.size() < MANY_EVENTS) {
        break;
      }
    }
    return count;
  }

  private boolean lookUp() {
    synchronized (lookingUp) {
      Map<FileHandle, Long> directories;
      List<FileHandle> files;
      synchronized (this) {
        directories = history.directories.takeQuestions();
        files = new ArrayList<>(history.takeQuestions());
        references.incrementAndGet();
      }
      try {
        // The mount that shows most of the file system comes first.
        for (Mount mount :
            marked.stream().sorted(comparingInt(mount -> mount.root().length())).toList()) {
          if (!directories.isEmpty() || !files.isEmpty()) {
            lookUpOn(mount, directories, files);
          }
        }
      } finally {
        references.decrementAndGet();
      }
      synchronized (this) {
        history.directories.answered();
      }
      return true;
    }
  }

  /** Removes the questions that it has answered. */
  private void lookUpOn(Mount mount, Map<FileHandle, Long> directories, List<FileHandle> files) {
    try (HandleLookup lookup = new HandleLookup(mount)) {
      directories
          .entrySet()
          .removeIf(
              asked ->
                  found(
                      asked.getKey(),
                      lookup.directory(asked.getKey(), asked.getValue()).orElse(null)));
      files.removeIf(file -> found(file, lookup.file(file).orElse(null)));
    } catch (IOException unmountedOrForbidden) {
      // Another mount may do. If none does, the files are listed without their directory.
    }
  }

  private synchronized boolean found(FileHandle directory, @Nullable String path) {
    if (path != null) {
      history.directories.found(directory, path);
    }
    return path != null;
  }

  private synchronized boolean found(FileHandle handle, HandleLookup.@Nullable File file) {
    if (file != null) {
      history.found(handle, file.directory(), file.name());
      history.foundOwner(handle, file.uid());
    }
    return file != null;
  }

  private synchronized void forgetBefore(Moment moment) {
    history.forgetBefore(moment);
    writers.forgetEnded();
  }

  private synchronized boolean mayForget() {
    return flushes.isPresent() && !history.isEmpty();
  }

  private synchronized boolean hasQuestions() {
    return history.hasQuestions();
  }

  private synchronized boolean isOpen() {
    return !isClosed;
  }
}
