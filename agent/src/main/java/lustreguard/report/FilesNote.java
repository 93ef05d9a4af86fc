package lustreguard.report;

import java.util.List;
import lustreguard.record.OpenFile;

/** The files that a release found open for writing. Only its owner may read this note. */
public record FilesNote(int format, List<OpenFile> files) {
  public FilesNote {
    files = List.copyOf(files);
  }
}
