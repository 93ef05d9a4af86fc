package lustreguard.summary;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import lustreguard.record.OpenFile;
import lustreguard.report.FilesNote;

/** Reads the notes of the files that departures may have left incomplete. */
record FileNotes(Folder folder) {
  /**
   * One departure's.
   *
   * @param gaps why files may be missing from it
   * @param unread why this user cannot read it
   */
  record Note(
      String file, List<OpenFile> files, boolean cut, List<String> gaps, Optional<Damaged> unread) {
    /** Sentences on what the list lacks. */
    List<String> warnings() {
      List<String> warnings = new ArrayList<>();
      if (cut) {
        warnings.add("The list is cut: the node wrote more files than it can hold.");
      }
      if (!gaps.isEmpty()) {
        warnings.add("The list may be incomplete: " + String.join("; ", gaps) + ".");
      }
      return warnings;
    }
  }

  Optional<Note> of(Departure departure) {
    return Optional.ofNullable(folder.paths().get(departure.key()))
        .map(path -> read(path, departure));
  }

  private static Note read(Path path, Departure departure) {
    try {
      FilesNote note = Parser.read(path, FilesNote.class, FilesNote::format);
      List<String> ofOldAgent =
          departure.hadTrouble() ? List.of("that agent listed only open files") : List.of();
      return new Note(
          path.toString(),
          note.files(),
          Boolean.TRUE.equals(note.cut()),
          requireNonNullElse(note.gaps(), ofOldAgent),
          Optional.empty());
    } catch (IOException e) {
      Damaged unread = new Damaged(path.toString(), Folder.reason(e));
      return new Note(path.toString(), List.of(), false, List.of(), Optional.of(unread));
    }
  }
}
