package lustreguard.record;

import java.io.IOException;
import java.util.Optional;

/** A destination that also takes what must never go to a chat or a log: {@code report-dir}. */
public interface NoteDestination extends Destination {
  void write(EventRecord record) throws IOException;

  /** The release's record supersedes it. With no list, the files noted earlier stand. */
  void note(Underway release, Optional<FileList> files) throws IOException;

  /** Takes a record's files instead of the record, and keeps them from other users. */
  Destination forOpenFiles(FileList files);
}
