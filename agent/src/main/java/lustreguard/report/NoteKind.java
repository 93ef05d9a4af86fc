package lustreguard.report;

/** The files in {@code report-dir}'s subdirectory, by their endings. */
public enum NoteKind {
  /** A {@link NodeNote}. */
  NODE(".node.json"),
  /** A {@link BegunNote}. */
  BEGUN(".begun.json"),
  /** A {@link FilesNote}. */
  FILES(".files.json");

  public static final String DIRECTORY = "nodes";

  private final String ending;

  NoteKind(String ending) {
    this.ending = ending;
  }

  public String fileName(String key) {
    return key + ending;
  }
}
