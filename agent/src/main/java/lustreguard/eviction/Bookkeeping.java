package lustreguard.eviction;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import lustreguard.events.Event;
import lustreguard.record.Outcome;
import lustreguard.record.Trouble;
import lustreguard.state.Ledger;
import lustreguard.state.Saver;
import lustreguard.state.Store;
import lustreguard.time.Tick;
import lustreguard.work.Calls;

/** What has been done about this VM's events: the saved {@link Ledger}, and the counts. */
public final class Bookkeeping {

  private final Saver saver;
  private final Runnable changed;
  private final Map<String, Long> eventCounts = new HashMap<>();
  private final Map<Outcome, Long> outcomeCounts = new EnumMap<>(Outcome.class);
  private final Map<Trouble, Long> troubleCounts = new EnumMap<>(Trouble.class);
  private Ledger ledger;
  private boolean isSaved = true;

  /** The listener must not block. */
  public Bookkeeping(Calls calls, Store store, Ledger saved, Runnable changed) {
    this.changed = changed;
    ledger = saved;
    saver = new Saver(calls, store, Ledger.FILE, tick -> ledger);
  }

  void note(Ledger later) {
    ledger = later;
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

  public Ledger ledger() {
    return ledger;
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
