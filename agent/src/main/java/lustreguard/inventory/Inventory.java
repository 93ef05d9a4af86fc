package lustreguard.inventory;

import java.util.List;
import java.util.Optional;

/**
 * The guarded file systems at one moment. One that is no longer mounted stays among them until it
 * is proved gone.
 *
 * @param unknown what could not be read, and so may hide another
 * @param selection the settings, with their links followed
 */
public record Inventory(
    List<FileSystem> guarded, List<String> unknown, MountTables tables, Selection selection) {
  /**
   * How far to look.
   *
   * @param everywhere in every namespace, as at the start of a release
   * @param releasing the file systems of the release that is underway, if there is one
   * @param unfinished those that an earlier process was still releasing, which this one may never
   *     have seen
   */
  public record Scope(
      boolean everywhere, Optional<List<FileSystem>> releasing, List<FileSystem> unfinished) {
    public static final Scope IDLE = new Scope(false, Optional.empty(), List.of());
  }

  public boolean isProvedEmpty() {
    return guarded.isEmpty() && unknown.isEmpty();
  }
}
