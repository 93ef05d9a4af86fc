package lustreguard.linux;

import java.util.List;
import java.util.function.IntPredicate;

/**
 * The mount namespaces besides the agent's, at one moment.
 *
 * @param tables each with only the mounts that matter, and those on the way to them
 * @param listed whether any of them has a mount with that id, whether or not it matters
 * @param unread the names of those that could not be read, and so may hold anything
 */
public record OtherNamespaces(List<MountTable> tables, IntPredicate listed, List<String> unread) {
  /** For when they were not looked at. */
  public static final OtherNamespaces NONE = new OtherNamespaces(List.of(), id -> false, List.of());
}
