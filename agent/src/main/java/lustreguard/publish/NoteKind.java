package lustreguard.publish;

import java.util.Optional;

/** The files in {@code report-dir}'s subdirectory, by their endings. */
public enum NoteKind {
  /** A {@link NodeNote}. */
  NODE(".node.json"),
  /** A {@link BegunNote}. */
  BEGUN(".begun.json"),
  /** A {@link FilesNote}. */
  FILES(".files.json"),
  /** One user's part of that, which the user may read. Its key ends in a dot and the uid. */
  OWN_FILES(".owner.json"),
  /** A {@link RestoredNote}. */
  RESTORED(".restored.json");

  public static final String DIRECTORY = "nodes";

  private final String ending;

  NoteKind(String ending) {
    this.ending = ending;
  }

  /** Empty for a file of another kind. */
  public Optional<String> keyOf(String fileName) {
    return fileName.endsWith(ending)
        ? Optional.of(fileName.substring(0, fileName.length() - ending.length()))
        : Optional.empty();
  }

  public String fileName(String key) {
    return key + ending;
  }
}
