package lustreguard.node;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Predicate;

/**
 * What one search found.
 *
 * @param unread the pids that could not be read yet, and so may be holders
 * @param stillReading one of them is only slow, and has got further since the last search
 * @param mayBeAlive false for a pid that the search found no process for
 */
public record Holders(
    List<Holder> found,
    Set<Integer> heldMountIds,
    Set<Integer> unread,
    boolean stillReading,
    IntPredicate mayBeAlive) {
  public static final Holders NONE = new Holders(List.of(), Set.of(), Set.of(), false, pid -> true);

  /** Those in such a role that a signal can still reach. */
  public List<Holder> running(Predicate<Role> wanted) {
    List<Holder> running = new ArrayList<>();
    for (Holder holder : found) {
      if (!holder.process().exiting() && wanted.test(holder.role())) {
        running.add(holder);
      }
    }
    return running;
  }
}
