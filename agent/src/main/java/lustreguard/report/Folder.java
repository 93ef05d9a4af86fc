package lustreguard.report;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import lustreguard.publish.BegunNote;
import lustreguard.publish.NodeNote;
import lustreguard.publish.NoteKind;
import lustreguard.record.EventRecord;
import lustreguard.text.Text;
import lustreguard.time.Clock;
import lustreguard.work.Task;
import lustreguard.work.Workers;

/**
 * All that a {@code report-dir} says.
 *
 * @param paths the notes of open files, by their keys; they are read only when asked for
 * @param restored the keys of the records whose node was put back to work
 */
record Folder(
    List<NodeExit> records,
    List<Begun> begun,
    List<Presence> nodes,
    Map<String, Path> paths,
    Set<String> restored,
    List<Damaged> damaged) {

  /** On a share each file costs a round trip, so many are asked for at once. */
  private static final int READERS = 16;

  /** A release that had no outcome when it was noted. */
  record Begun(String file, BegunNote note) {}

  /** A node's note. */
  record Presence(String file, NodeNote note) {}

  static Folder read(Path directory, Clock clock) throws IOException {
    Folder all = empty();
    // Notes first: a release that ends meanwhile has its record before it loses its note.
    Path notes = directory.resolve(NoteKind.DIRECTORY);
    List<Path> noteFiles = List.of();
    try {
      noteFiles = list(notes);
    } catch (NoSuchFileException none) {
      // A folder may hold records alone.
    } catch (IOException e) {
      all.damaged.add(new Damaged(NoteKind.DIRECTORY, reason(e)));
    }
    Workers readers = new Workers("reader", 0);
    all.addAll(noteFiles, NoteKind.DIRECTORY + "/", Folder::addNote, readers, clock);
    all.addAll(
        list(directory),
        "",
        (to, file, name) -> to.addRecord(file, name, all.restored),
        readers,
        clock);
    all.damaged.sort(comparing(Damaged::file));
    return all;
  }

  private static Folder empty() {
    return new Folder(
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new HashMap<>(),
        new HashSet<>(),
        new ArrayList<>());
  }

  /**
   * A name with a leading dot is a writer's draft. Without the ".", a pipe would be opened, and
   * block.
   */
  private static List<Path> list(Path directory) throws IOException {
    List<Path> files = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory.resolve("."))) {
      for (Path entry : entries) {
        Path file = directory.resolve(entry.getFileName());
        String name = file.getFileName().toString();
        if (!name.startsWith(".") && name.toLowerCase(Locale.ROOT).endsWith(".json")) {
          files.add(file);
        }
      }
    } catch (DirectoryIteratorException e) {
      throw new IOException(directory + " cannot be listed to its end", e);
    }
    return files;
  }

  @FunctionalInterface
  private interface Reading {
    void add(Folder to, Path file, String name) throws IOException;
  }

  private void addAll(
      List<Path> files, String prefix, Reading reading, Workers readers, Clock clock)
      throws IOException {
    AtomicInteger next = new AtomicInteger();
    Callable<Folder> share =
        () -> {
          Folder part = empty();
          for (int i = next.getAndIncrement(); i < files.size(); i = next.getAndIncrement()) {
            part.add(files.get(i), prefix, reading);
          }
          return part;
        };
    List<Task<Folder>> tasks =
        Stream.generate(() -> readers.start(share)).limit(Math.min(READERS, files.size())).toList();
    for (Task<Folder> task : tasks) {
      Folder part = task.get(clock.after(Duration.ofDays(1)));
      records.addAll(part.records);
      begun.addAll(part.begun);
      nodes.addAll(part.nodes);
      paths.putAll(part.paths);
      // Readers of records may still be asking, and bring none.
      part.restored.forEach(restored::add);
      damaged.addAll(part.damaged);
    }
  }

  private void add(Path file, String prefix, Reading reading) {
    String name = prefix + file.getFileName();
    try {
      reading.add(this, file, name);
    } catch (IOException | RuntimeException e) {
      // One that was removed since the listing is no loss.
      if (!(e instanceof NoSuchFileException) || Files.isSymbolicLink(file)) {
        damaged.add(new Damaged(name, reason(e)));
      }
    }
  }

  private void addRecord(Path file, String name, Set<String> restoredKeys) throws IOException {
    EventRecord record = Parser.read(file, EventRecord.class, EventRecord::format);
    records.add(NodeExit.of(name, record, restoredKeys.contains(record.key())));
  }

  private void addNote(Path file, String name) throws IOException {
    if (NoteKind.NODE.keyOf(name).isPresent()) {
      NodeNote note = Parser.read(file, NodeNote.class, NodeNote::format);
      Bounds.requirePossible(note.startedAt());
      Bounds.requirePossible(note.seenAt());
      nodes.add(new Presence(name, note));
    } else if (NoteKind.BEGUN.keyOf(name).isPresent()) {
      BegunNote note = Parser.read(file, BegunNote.class, BegunNote::format);
      // Here, so that one with impossible figures counts as damaged.
      NodeExit.unfinished(name, note.release(), false);
      begun.add(new Begun(name, note));
    } else {
      NoteKind.FILES.keyOf(file.getFileName().toString()).ifPresent(key -> paths.put(key, file));
      NoteKind.RESTORED.keyOf(file.getFileName().toString()).ifPresent(restored::add);
    }
  }

  /** Why none of the notes can be seen, if that is so. */
  Optional<Damaged> unlistedNotes() {
    return damaged.stream().filter(one -> one.file().equals(NoteKind.DIRECTORY)).findAny();
  }

  static String reason(Exception failure) {
    if (failure instanceof AccessDeniedException) {
      return "you may not read it";
    }
    if (failure instanceof NotDirectoryException) {
      return "it is not a directory";
    }
    if (failure instanceof NoSuchFileException) {
      return "it does not exist";
    }
    if (failure instanceof FileSystemException refusal) {
      return requireNonNullElse(refusal.getReason(), "it cannot be read");
    }
    return failure instanceof IOException || failure instanceof Bounds.Impossible
        ? Text.reason(failure)
        : "it lacks a key, or has a value of the wrong kind";
  }
}
