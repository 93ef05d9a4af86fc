package lustreguard.publish;

import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;
import lustreguard.linux.SharedDirectory;
import lustreguard.text.JsonCodec;

/** The subdirectory of {@code report-dir}, held open for one write. */
final class NoteFolder implements AutoCloseable {
  private static final int LARGEST_NOTE = 16 << 20;

  private final SharedDirectory folder;

  NoteFolder(SharedDirectory reportDirectory) throws IOException {
    folder = reportDirectory.createChild(NoteKind.DIRECTORY);
  }

  void write(NoteKind kind, String key, Object note) throws IOException {
    folder.write(kind.fileName(key), json(note));
  }

  void writeFiles(String key, FilesNote note) throws IOException {
    folder.writePrivate(NoteKind.FILES.fileName(key), json(note), OptionalLong.empty());
  }

  /** Where the share does not let root give a file away, the owner has to ask an administrator. */
  void offerFiles(String key, long uid, FilesNote note) {
    try {
      folder.writePrivate(
          NoteKind.OWN_FILES.fileName(key + "." + uid), json(note), OptionalLong.of(uid));
    } catch (IOException refused) {
      removeOwnFiles(key, uid);
    }
  }

  void removeOwnFiles(String key, long uid) {
    remove(NoteKind.OWN_FILES, key + "." + uid);
  }

  private static String json(Object note) throws IOException {
    return JsonCodec.COMPACT.asString(note) + "\n";
  }

  /** The note that is there, unless it is absent or is not one. */
  Optional<FilesNote> readFiles(String key) {
    Optional<byte[]> content = folder.read(NoteKind.FILES.fileName(key), LARGEST_NOTE);
    try {
      return content.isEmpty()
          ? Optional.empty()
          : Optional.ofNullable(JsonCodec.EXACT.beanFrom(FilesNote.class, content.get()));
    } catch (IOException | RuntimeException damaged) {
      return Optional.empty();
    }
  }

  void remove(NoteKind kind, String key) {
    folder.remove(kind.fileName(key));
  }

  @Override
  public void close() {
    folder.close();
  }
}
