package lustreguard.publish;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import lustreguard.record.EventRecord;
import lustreguard.record.FileList;
import lustreguard.record.OpenFile;
import org.jspecify.annotations.Nullable;

/**
 * A {@link FileList} in {@code report-dir}. Only the file's owner may read it.
 *
 * @param cut null if a stored note lacks the key. It then lists only open files, and may be cut.
 * @param gaps null likewise
 * @param user whose part of the list this is; null for the whole
 */
public record FilesNote(
    int format,
    List<OpenFile> files,
    @Nullable Boolean cut,
    @Nullable List<String> gaps,
    @Nullable String user) {
  public FilesNote {
    files = List.copyOf(files);
    gaps = gaps == null ? null : List.copyOf(gaps);
  }

  /** What that user may see of it. */
  FilesNote ofUser(long uid, String name) {
    List<String> ownGaps = new ArrayList<>(requireNonNullElse(gaps, List.of()));
    if (files.stream().anyMatch(file -> file.uid() < 0)) {
      ownGaps.add("files whose writer is not known are listed for administrators alone");
    }
    return new FilesNote(
        format, files.stream().filter(file -> file.uid() == uid).toList(), cut, ownGaps, name);
  }

  static FilesNote of(FileList list) {
    return new FilesNote(EventRecord.FORMAT, list.files(), list.cut(), list.gaps(), null);
  }
}
