package lustreguard.linux;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import lustreguard.time.Moment;
import org.jspecify.annotations.Nullable;

/**
 * The files of one file system that have been closed after writing, each under its last name, until
 * their data is known to have left the node. It makes no system call, and is for one thread.
 */
final class WriteHistory {
  static final int MOST_FILES = 10_000;

  /** A process that events came from, as it was after they had been read. */
  record Writer(Owner owner, boolean isAlive) {
    static final Writer UNKNOWN = new Writer(Owner.UNKNOWN, false);
  }

  private record Place(FileHandle directory, String name) {}

  private static final class Entry {
    Place place;
    @Nullable Place link;
    Owner owner;
    final int pid;
    boolean isFinished;
    boolean isAsked;
    final Moment closedBy;

    Entry(Place place, Writer writer, int pid, Moment closedBy) {
      this.place = place;
      this.pid = pid;
      this.closedBy = closedBy;
      owner = writer.owner();
      isFinished = writer.isAlive();
    }
  }

  final DirectoryNames directories = new DirectoryNames();

  // In the order of their last close.
  private final Map<FileHandle, Entry> files = new LinkedHashMap<>();
  private final Map<WriteGap, Moment> gaps = new EnumMap<>(WriteGap.class);
  private final Set<FileHandle> inDoubt = new HashSet<>();
  // For kernels whose MOVED_TO does not say which file it was: the last one of each process.
  private final Map<Integer, Place> arrivals = new HashMap<>();
  private final Map<Place, Place> moves = new HashMap<>();

  /** Takes events that had all happened by now. */
  void add(List<FanotifyEvent> events, Map<Integer, Writer> writers, Moment now) {
    Set<String> renamedDirectories = new HashSet<>();
    for (FanotifyEvent event : events) {
      if (event.has(FanotifyEvent.Q_OVERFLOW)) {
        missed(WriteGap.OVERFLOW, now);
        directories.distrustAll();
      } else if (!event.has(FanotifyEvent.ONDIR)) {
        add(event, writers.getOrDefault(event.pid(), Writer.UNKNOWN), now);
      } else if (event.has(FanotifyEvent.MOVED_FROM)) {
        renamedDirectories.add(event.name());
      } else if (event.has(FanotifyEvent.DELETE_SELF) && event.directory() != null) {
        directories.removed(event.directory());
      }
    }
    if (!renamedDirectories.isEmpty()) {
      directories.renamed(renamedDirectories);
    }
    moves.clear();
    // A read can come between a rename's MOVED_TO and its MOVE_SELF.
    arrivals.keySet().retainAll(writers.keySet());
    if (files.size() > MOST_FILES) {
      cut();
    }
    if (directories.isCrowded(files.size())) {
      directories.retain(
          files.values().stream().map(entry -> entry.place.directory()).collect(toSet()));
    }
  }

  private void add(FanotifyEvent event, Writer writer, Moment now) {
    FileHandle file = event.file();
    Entry known = file == null ? null : files.get(file);
    if (event.directory() != null) {
      Place place = new Place(event.directory(), event.name());
      if (known != null) {
        follow(known, event, place);
      } else if (file == null && event.has(FanotifyEvent.MOVED_TO)) {
        arrivals.put(event.pid(), place);
      }
      if (file != null && event.has(FanotifyEvent.CLOSE_WRITE)) {
        closed(file, new Entry(place, writer, event.pid(), now));
      }
      // A new file's directory is looked up while it is cached and its server answers.
      if (known != null
          || event.has(FanotifyEvent.CLOSE_WRITE | FanotifyEvent.CREATE)
          || (file == null && event.has(FanotifyEvent.MOVED_TO))) {
        directories.use(place.directory(), writer.owner().uid(), now);
      }
    } else if (event.has(FanotifyEvent.MOVE_SELF)) {
      followWithoutTarget(event, known);
    }
    if (file != null && event.has(FanotifyEvent.DELETE_SELF)) {
      files.remove(file);
      inDoubt.remove(file);
    }
  }

  private void closed(FileHandle file, Entry entry) {
    Entry earlier = files.remove(file);
    if (earlier != null) {
      entry.link = earlier.link;
      entry.owner = entry.owner.isKnown() ? entry.owner : earlier.owner;
    }
    files.put(file, entry);
    if (!entry.owner.isKnown()) {
      inDoubt.add(file);
    }
  }

  private void follow(Entry entry, FanotifyEvent event, Place place) {
    if (event.has(FanotifyEvent.MOVED_TO)) {
      move(entry, place, event.pid());
      if (event.has(FanotifyEvent.MOVED_FROM)) {
        // It may have come back since, in an event that was merged into this one.
        inDoubt.add(requireNonNull(event.file()));
      }
    } else if (event.has(FanotifyEvent.DELETE)) {
      if (entry.link != null && place.equals(entry.place)) {
        move(entry, entry.link, event.pid());
      }
    } else if (event.has(FanotifyEvent.CREATE) && !place.equals(entry.place)) {
      entry.link = place;
    }
  }

  /** A rename that repeats an earlier one's names has no MOVED_TO of its own: they are merged. */
  private void followWithoutTarget(FanotifyEvent event, @Nullable Entry entry) {
    Place arrival = arrivals.remove(event.pid());
    if (entry != null) {
      Place place = arrival != null ? arrival : moves.get(entry.place);
      if (place != null) {
        moves.put(entry.place, place);
        move(entry, place, event.pid());
      }
      inDoubt.add(requireNonNull(event.file()));
    }
  }

  private static void move(Entry entry, Place place, int byPid) {
    entry.place = place;
    entry.isAsked = false;
    entry.isFinished |= byPid == entry.pid;
  }

  /** Drops the oldest files of whoever has most, so that one job cannot crowd out another's. */
  private void cut() {
    Map<Owner, Deque<FileHandle>> byOwner = new HashMap<>();
    files.forEach(
        (file, entry) ->
            byOwner.computeIfAbsent(entry.owner, unused -> new ArrayDeque<>()).add(file));
    // A tenth more than it must, so that this is rare.
    while (files.size() > MOST_FILES - MOST_FILES / 10) {
      FileHandle oldest =
          Collections.max(byOwner.values(), Comparator.comparingInt(Deque::size)).remove();
      missed(WriteGap.CUT, requireNonNull(files.remove(oldest)).closedBy);
      inDoubt.remove(oldest);
    }
  }

  /** Files that were closed until then may be absent. */
  void missed(WriteGap gap, Moment until) {
    gaps.merge(gap, until, Moment::orLater);
  }

  /** All that had been written before then has reached the servers. */
  void forgetBefore(Moment moment) {
    files.values().removeIf(entry -> entry.closedBy.isBefore(moment));
    inDoubt.retainAll(files.keySet());
    gaps.values().removeIf(until -> until.isBefore(moment));
  }

  boolean isEmpty() {
    return files.isEmpty() && gaps.isEmpty();
  }

  boolean hasQuestions() {
    return directories.hasQuestions() || !inDoubt.isEmpty();
  }

  /** The files whose name or owner the events did not settle. */
  List<FileHandle> takeQuestions() {
    List<FileHandle> questions = List.copyOf(inDoubt);
    questions.forEach(file -> requireNonNull(files.get(file)).isAsked = true);
    inDoubt.clear();
    return questions;
  }

  /** Where the dentry cache has a file, which settles what the events left in doubt. */
  void found(FileHandle file, String directory, String name) {
    Entry entry = files.get(file);
    // A lookup that was slow may tell of an older name than the events that came meanwhile.
    if (entry != null && entry.isAsked) {
      Optional<FileHandle> parent =
          directories.pathOf(entry.place.directory()).equals(Optional.of(directory))
              ? Optional.of(entry.place.directory())
              : directories.handleOf(directory);
      parent.ifPresent(handle -> entry.place = new Place(handle, name));
    }
  }

  /** The file's owner stands in for a writer that ended before it could be asked. */
  void foundOwner(FileHandle file, long uid) {
    Entry entry = files.get(file);
    if (entry != null && !entry.owner.isKnown()) {
      entry.owner = new Owner(uid, "");
    }
  }

  Set<WriteGap> gaps() {
    return Set.copyOf(gaps.keySet());
  }

  List<ClosedFile> files() {
    // One process's files are one user's, though not each of them can be asked for its owner.
    Map<Integer, Owner> owners = new HashMap<>();
    files.values().stream()
        .filter(entry -> entry.owner.isKnown() && entry.pid > 0)
        .forEach(entry -> owners.put(entry.pid, entry.owner));
    return files.entrySet().stream()
        .map(
            file -> {
              Entry entry = file.getValue();
              return new ClosedFile(
                  file.getKey(),
                  directories.pathOf(entry.place.directory()),
                  entry.place.name(),
                  entry.owner.isKnown() ? entry.owner : owners.getOrDefault(entry.pid, entry.owner),
                  entry.pid,
                  entry.isFinished,
                  entry.closedBy);
            })
        .toList();
  }
}
