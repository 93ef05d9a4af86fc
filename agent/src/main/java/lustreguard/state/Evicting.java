package lustreguard.state;

import static java.util.Objects.requireNonNull;

import java.util.List;

/**
 * The events that this node has been released for, as far as they decide whether it may be
 * restored.
 *
 * @param mayBeTaken one of them has started, was approved here, or ended in a way that was not seen
 */
public record Evicting(List<Entry> events, boolean mayBeTaken) {
  public static final String FILE = "evicting.json";
  public static final Evicting NONE = new Evicting(List.of(), false);
  public static final Evicting MAY_BE_TAKEN = new Evicting(List.of(), true);

  /** One event, with its NotBefore by this boot's monotonic clock. */
  public record Entry(String id, long deadlineNanos, boolean cancelled) {
    public Entry {
      requireNonNull(id);
    }
  }

  public Evicting {
    events = List.copyOf(events);
  }
}
