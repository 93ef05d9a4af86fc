package lustreguard.eviction;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import lustreguard.events.Event;
import lustreguard.record.Outcome;
import lustreguard.record.Trouble;
import lustreguard.state.HandledEvents;
import lustreguard.state.Saver;
import lustreguard.state.Store;
import lustreguard.time.Tick;
import lustreguard.work.Calls;

/** What has been done about this VM's events: the saved {@link HandledEvents}, and the counts. */
public final class EventHistory {

  private final Saver saver;
  private final Runnable changed;
  private final Map<String, Long> eventCounts = new HashMap<>();
  private final Map<Outcome, Long> outcomeCounts = new EnumMap<>(Outcome.class);
  private final Map<Trouble, Long> troubleCounts = new EnumMap<>(Trouble.class);
  private HandledEvents handled;
  private boolean isSaved = true;

  /** The listener must not block. */
  public EventHistory(Calls calls, Store store, HandledEvents saved, Runnable changed) {
    this.changed = changed;
    handled = saved;
    saver = new Saver(calls, store, HandledEvents.FILE, tick -> handled);
  }

  void note(HandledEvents later) {
    handled = later;
    saver.changed();
    changed.run();
  }

  void count(Event event) {
    eventCounts.merge(
        Event.COUNTED_TYPES.stream().filter(event::is).findFirst().orElse("Other"), 1L, Long::sum);
    changed.run();
  }

  void count(Outcome outcome) {
    outcomeCounts.merge(outcome, 1L, Long::sum);
    changed.run();
  }

  void count(Trouble trouble) {
    troubleCounts.merge(trouble, 1L, Long::sum);
    changed.run();
  }

  /** Writes what has changed. */
  void save(Tick tick) {
    isSaved = saver.isSettled(tick);
  }

  boolean isSaved() {
    return isSaved;
  }

  public HandledEvents handled() {
    return handled;
  }

  public Map<String, Long> eventCounts() {
    return Map.copyOf(eventCounts);
  }

  public Map<Trouble, Long> troubleCounts() {
    return Map.copyOf(troubleCounts);
  }

  public Map<Outcome, Long> outcomeCounts() {
    return Map.copyOf(outcomeCounts);
  }
}
