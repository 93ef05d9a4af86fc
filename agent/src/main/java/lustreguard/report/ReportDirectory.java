package lustreguard.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import lustreguard.inventory.Selection;
import lustreguard.linux.AtomicFile;
import lustreguard.linux.MountTable;
import lustreguard.record.Destination;
import lustreguard.record.EventRecord;
import lustreguard.record.FileList;
import lustreguard.record.Notebook;
import lustreguard.record.Underway;
import lustreguard.text.JsonCodec;
import lustreguard.time.Deadline;

/**
 * {@code report-dir}: each record in a file of its own, and the node's notes in a subdirectory.
 *
 * @param guarded what this node releases
 */
public record ReportDirectory(Path directory, Optional<Selection> guarded) implements Notebook {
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
    refuseIfGuarded();
    if (!Files.isDirectory(directory)) {
      Files.createDirectories(directory);
    }
    AtomicFile.write(
        directory.resolve(record.fileName()),
        JsonCodec.PRETTY.asString(record) + "\n",
        "rw-r--r--");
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
      try (NoteFolder notes = new NoteFolder(directory)) {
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
      noteFiles(release.key(), files.get());
    }
  }

  private void noteFiles(String key, FileList list) throws IOException {
    refuseIfGuarded();
    try (NoteFolder notes = new NoteFolder(directory)) {
      Optional<FilesNote> earlier = list.resumed() ? notes.readFiles(key) : Optional.empty();
      FileList all =
          earlier
              .map(note -> list.after(note.files(), Boolean.TRUE.equals(note.cut())))
              .orElse(list);
      if (all.isEmpty()) {
        // What was noted on the way has arrived after all.
        notes.remove(NoteKind.FILES, key);
      } else {
        notes.write(NoteKind.FILES, key, FilesNote.of(all));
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
        noteFiles(record.key(), files);
      }
    };
  }

  public void note(NodeNote node) throws IOException {
    note(NoteKind.NODE, node.key(), node);
  }

  private void note(NoteKind kind, String key, Object note) throws IOException {
    refuseIfGuarded();
    try (NoteFolder notes = new NoteFolder(directory)) {
      notes.write(kind, key, note);
    }
  }

  /** Lustre may be mounted there after the agent's start. A write would take locks and hold it. */
  private void refuseIfGuarded() throws IOException {
    if (guarded.isPresent() && guarded.get().covers(directory.toString(), MountTable.own())) {
      throw new IOException(directory + " is on a guarded file system");
    }
  }
}
