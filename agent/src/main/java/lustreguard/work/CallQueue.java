package lustreguard.work;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import lustreguard.time.Tick;

/** Many calls of a kind, a few at a time. One that is stuck soon gives up its place to the next. */
public final class CallQueue<K, T> {
  private static final Duration STUCK = Duration.ofMillis(100);

  private final int width;
  private final Map<K, Supplier<Call<T>>> waiting = new LinkedHashMap<>();
  private final Map<K, Call<T>> underway = new LinkedHashMap<>();

  public CallQueue(int width) {
    this.width = width;
  }

  /** Does nothing while a call with that key is waiting or underway. */
  public void add(K key, Supplier<Call<T>> start) {
    if (!underway.containsKey(key)) {
      waiting.putIfAbsent(key, start);
    }
  }

  /** Hands over the calls that have ended, and starts others. */
  public void advance(Tick tick, BiConsumer<K, Call<T>> ended) {
    int places = width;
    for (Iterator<Map.Entry<K, Call<T>>> calls = underway.entrySet().iterator();
        calls.hasNext(); ) {
      Map.Entry<K, Call<T>> call = calls.next();
      if (call.getValue().isDone()) {
        calls.remove();
        ended.accept(call.getKey(), call.getValue());
      } else if (!waiting.isEmpty() && !call.getValue().isSettled(tick, STUCK)) {
        places--;
      }
    }
    for (; places > 0 && !waiting.isEmpty(); places--) {
      K key = waiting.keySet().iterator().next();
      underway.put(key, requireNonNull(waiting.remove(key)).get());
      if (!waiting.isEmpty()) {
        tick.wakeAt(tick.now().plus(STUCK));
      }
    }
  }

  /** Whether every call has ended, or has been waited for long enough. */
  public boolean isSettled(Tick tick, Duration patience) {
    boolean settled = waiting.isEmpty();
    for (Call<T> call : underway.values()) {
      settled &= call.isSettled(tick, patience);
    }
    return settled;
  }

  /** Whether that call has been underway for so long. */
  public boolean isOverdue(K key, Tick tick, Duration patience) {
    Call<T> call = underway.get(key);
    return call != null && !call.isDone() && call.isSettled(tick, patience);
  }

  public boolean contains(K key) {
    return waiting.containsKey(key) || underway.containsKey(key);
  }

  public boolean isEmpty() {
    return waiting.isEmpty() && underway.isEmpty();
  }

  /** Drops the calls that have not started. */
  public void cancel() {
    waiting.clear();
  }
}
