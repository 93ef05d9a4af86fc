package lustreguard.release;

/**
 * What the settings ask of every release.
 *
 * @param mayAbandon whether data that cannot be written before an event's deadline is given up
 * @param listsOpenFiles whether anybody will read which files were open for writing
 */
public record ReleaseOptions(boolean mayAbandon, boolean listsOpenFiles) {
  public static final ReleaseOptions PLAIN = new ReleaseOptions(false, false);
}
