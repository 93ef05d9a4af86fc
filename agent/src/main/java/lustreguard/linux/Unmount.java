package lustreguard.linux;

import java.util.List;
import java.util.Optional;

/**
 * How to take one mount away. Each mount is named by its id and device, which are checked before it
 * is touched: its path may lead elsewhere by then.
 *
 * @param covers what hides it, outermost first, which has to go for a moment
 * @param beneath other file systems' mounts below it, which move to the seal
 * @param isolate whether to stop the unmounts below it from spreading to their peers
 * @param seal the source of the seal that takes its place
 * @param putBack true for the hung parent of a guarded mount, which returns without its children
 */
public record Unmount(
    Namespace namespace,
    Mount mount,
    List<Cover> covers,
    List<Mount> beneath,
    boolean isolate,
    Optional<String> seal,
    boolean putBack) {
  /** One of the released file system's own is not put back. */
  public record Cover(Mount mount, boolean putBack) {}

  /**
   * What came of it.
   *
   * @param detached false if the mount was not where it had been seen
   * @param problems with the seal, or with putting something back
   */
  public record Result(boolean detached, boolean sealed, List<String> problems) {
    public static final Result NOT_THERE = new Result(false, false, List.of());
  }
}
