package lustreguard.publish;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import lustreguard.inventory.Selection;
import lustreguard.linux.SharedDirectory;
import lustreguard.linux.Space;
import lustreguard.record.Destination;
import lustreguard.record.EventRecord;
import lustreguard.record.FileList;
import lustreguard.record.NoteDestination;
import lustreguard.record.Underway;
import lustreguard.record.Victim;
import lustreguard.text.JsonCodec;
import lustreguard.time.Deadline;

/**
 * {@code report-dir}: each record in a file of its own, and the node's notes in a subdirectory.
 *
 * @param guarded what this node releases
 */
public record ReportDirectory(Path directory, Optional<Selection> guarded)
    implements NoteDestination {
  /** Those that cluster-init chooses by itself, on shares that the whole cluster needs. */
  private static final Set<Path> DEFAULTS =
      Set.of(Path.of("/shared/lustre-guard"), Path.of("/sched/lustre-guard"));

  // Each costs a write and its fsync within the notice.
  private static final int MOST_OWNERS = 64;

  public ReportDirectory(Path directory) {
    this(directory, Optional.empty());
  }

  @Override
  public String name() {
    return directory.toString();
  }

  @Override
  public void send(EventRecord record, Deadline deadline) throws IOException {
    write(record);
  }

  @Override
  public void write(EventRecord record) throws IOException {
    try (SharedDirectory top = open()) {
      top.write(record.fileName(), JsonCodec.PRETTY.asString(record) + "\n");
    }
    tidy(
        notes -> {
          notes.remove(NoteKind.BEGUN, record.key());
          // The subdirectory then grows only with the nodes that are there. One that stays notes
          // itself anew.
          if (!record.rehearsal()) {
            notes.remove(NoteKind.NODE, NodeNote.key(record.node()));
          }
        });
  }

  /** For a release that turned out to have nothing to tell. */
  public void withdraw(Underway release) {
    tidy(notes -> notes.remove(NoteKind.BEGUN, release.key()));
  }

  private void tidy(Consumer<NoteFolder> removal) {
    if (Files.isDirectory(directory.resolve(NoteKind.DIRECTORY), LinkOption.NOFOLLOW_LINKS)) {
      try (NoteFolder notes = openNotes()) {
        removal.accept(notes);
      } catch (IOException e) {
        // A reader prefers the record.
      }
    }
  }

  @Override
  public void note(Underway release, Optional<FileList> files) throws IOException {
    note(NoteKind.BEGUN, release.key(), new BegunNote(EventRecord.FORMAT, Author.self(), release));
    if (files.isPresent()) {
      noteFiles(release.key(), files.get(), List.of());
    }
  }

  /** A victim's user with no file in the list gets a note too, which says so. */
  private void noteFiles(String key, FileList list, List<Victim> victims) throws IOException {
    try (NoteFolder notes = openNotes()) {
      Optional<FilesNote> earlier = notes.readFiles(key);
      FileList all =
          earlier
              .filter(note -> list.resumed())
              .map(note -> list.after(note.files(), Boolean.TRUE.equals(note.cut())))
              .orElse(list);
      Map<Long, String> owners = new LinkedHashMap<>();
      Stream.concat(all.files().stream(), earlier.stream().flatMap(note -> note.files().stream()))
          .forEach(file -> owners.putIfAbsent(file.uid(), file.user()));
      victims.forEach(victim -> owners.putIfAbsent(victim.uid(), victim.user()));
      List<Long> uids = owners.keySet().stream().filter(uid -> uid > 0).limit(MOST_OWNERS).toList();
      if (all.isEmpty()) {
        // What was noted on the way has arrived after all.
        notes.remove(NoteKind.FILES, key);
        uids.forEach(uid -> notes.removeOwnFiles(key, uid));
      } else {
        FilesNote note = FilesNote.of(all);
        notes.writeFiles(key, note);
        uids.forEach(
            uid -> notes.offerFiles(key, uid, note.ofUser(uid, owners.getOrDefault(uid, ""))));
      }
    }
  }

  @Override
  public Destination forOpenFiles(FileList files) {
    return new Destination() {
      @Override
      public String name() {
        return directory.resolve(NoteKind.DIRECTORY).toString();
      }

      @Override
      public void send(EventRecord record, Deadline deadline) throws IOException {
        noteFiles(record.key(), files, record.release().victims());
      }
    };
  }

  public void note(NodeNote node) throws IOException {
    note(NoteKind.NODE, node.key(), node);
  }

  public void noteRestored(String vmName, String eventId, Instant now) throws IOException {
    note(
        NoteKind.RESTORED,
        EventRecord.key(vmName, eventId),
        new RestoredNote(EventRecord.FORMAT, now));
  }

  private void note(NoteKind kind, String key, Object note) throws IOException {
    try (NoteFolder notes = openNotes()) {
      notes.write(kind, key, note);
    }
  }

  private NoteFolder openNotes() throws IOException {
    try (SharedDirectory top = open()) {
      return new NoteFolder(top);
    }
  }

  /** Makes it if it is missing, and fails wherever the agent would not write. */
  public SharedDirectory open() throws IOException {
    if (guarded.isPresent()) {
      guarded.get().refuse(directory);
    }
    SharedDirectory top = SharedDirectory.create(directory);
    try {
      if (DEFAULTS.contains(directory)) {
        requireRoom(top.space());
      }
      return top;
    } catch (IOException e) {
      top.close();
      throw e;
    }
  }

  private void requireRoom(Space space) throws IOException {
    if (space.isShortOfBytes() || space.isShortOfFiles()) {
      throw new IOException(
          "the share of " + directory + " is nearly full, so nothing more is written there");
    }
  }
}
