package lustreguard.report;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import lustreguard.publish.FilesNote;
import lustreguard.publish.NoteKind;
import lustreguard.record.OpenFile;

/** Reads the notes of the files that evicted nodes may have left incomplete. */
record FileNotes(Folder folder) {
  /**
   * One node's.
   *
   * @param gaps why files may be missing from it
   * @param unread why this user cannot read the whole of it
   * @param onlyOf the reader's name, if it then has the reader's own files
   */
  record Note(
      String file,
      List<OpenFile> files,
      boolean cut,
      List<String> gaps,
      Optional<Damaged> unread,
      Optional<String> onlyOf) {
    /** Sentences on what the list lacks. */
    List<String> warnings() {
      List<String> warnings = new ArrayList<>();
      if (cut) {
        warnings.add("The list is cut: the node wrote more files than it can hold.");
      }
      if (!gaps.isEmpty()) {
        warnings.add("The list may be incomplete: " + String.join("; ", gaps) + ".");
      }
      unread.ifPresent(
          why ->
              warnings.add(
                  (files.isEmpty() ? "Any files" : "Other users' files")
                      + " to distrust are listed in "
                      + why.file()
                      + ", but "
                      + why.reason()
                      + ". Ask an administrator."));
      return warnings;
    }

    /** With these files alone. It is whole if they can only be the reader's. */
    Note narrowed(List<OpenFile> own, Collection<String> users) {
      boolean isReaders =
          !users.isEmpty()
              && users.stream().allMatch(user -> onlyOf.filter(user::equalsIgnoreCase).isPresent());
      return new Note(file, own, cut, gaps, unread.filter(why -> !isReaders), onlyOf);
    }
  }

  Optional<Note> of(NodeExit exit) {
    Path path = folder.paths().get(exit.key());
    if (path == null) {
      return folder.unlistedNotes().map(FileNotes::unread);
    }
    try {
      return Optional.of(read(path, exit, Optional.empty()));
    } catch (IOException e) {
      Damaged why = new Damaged(path.toString(), Folder.reason(e));
      return Optional.of(
          e instanceof AccessDeniedException ? readOwn(path, exit, why) : unread(why));
    }
  }

  private static Note readOwn(Path whole, NodeExit exit, Damaged why) {
    try {
      int uid = (Integer) Files.getAttribute(Path.of("/proc/self"), "unix:uid");
      String name = NoteKind.OWN_FILES.fileName(exit.key() + "." + Integer.toUnsignedString(uid));
      return read(whole.resolveSibling(name), exit, Optional.of(why));
    } catch (IOException | UnsupportedOperationException none) {
      return unread(why);
    }
  }

  private static Note read(Path path, NodeExit exit, Optional<Damaged> rest) throws IOException {
    FilesNote note = Parser.read(path, FilesNote.class, FilesNote::format);
    List<String> ofOldAgent =
        exit.mayHaveLostData() ? List.of("that agent listed only open files") : List.of();
    return new Note(
        path.toString(),
        note.files(),
        Boolean.TRUE.equals(note.cut()),
        requireNonNullElse(note.gaps(), ofOldAgent),
        rest,
        Optional.ofNullable(note.user()));
  }

  private static Note unread(Damaged why) {
    return new Note(why.file(), List.of(), false, List.of(), Optional.of(why), Optional.empty());
  }
}
