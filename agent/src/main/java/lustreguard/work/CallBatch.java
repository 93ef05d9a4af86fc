package lustreguard.work;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import org.jspecify.annotations.Nullable;

/**
 * Hundreds of small calls, any of which may block for ever. A few workers make them one after
 * another, which spares each a thread and a turn. While those are stuck, more and more join them.
 */
public final class CallBatch<K, T> {
  private static final Duration BETWEEN_HIRES = Duration.ofMillis(25);
  // Workers that begin no more calls than this between two hires count as stuck.
  private static final int FEW_CALLS = 4;

  private record Job<K, T>(K key, Call<T> call, Callable<T> action) {}

  private record Result<K>(K key, Runnable delivery) {}

  private final Calls calls;
  private final Calls.Lane lane;
  private final int workersAtFirst;
  private final Map<K, Call<T>> unfinished = new HashMap<>();
  private final Queue<Job<K, T>> waiting = new ConcurrentLinkedQueue<>();
  private final Queue<Result<K>> results = new ConcurrentLinkedQueue<>();
  private final AtomicInteger begunSinceHire = new AtomicInteger();
  private final AtomicInteger notYetRunning = new AtomicInteger();
  private int lastHire;
  private @Nullable Moment nextHire;

  public CallBatch(Calls calls, Calls.Lane lane, int workersAtFirst) {
    this.calls = calls;
    this.lane = lane;
    this.workersAtFirst = workersAtFirst;
  }

  /** Does nothing while a call with that key is unfinished. {@link #advance} must follow. */
  public void add(K key, Moment now, Callable<T> action) {
    if (!unfinished.containsKey(key)) {
      Call<T> call = new Call<>(now);
      unfinished.put(key, call);
      waiting.add(new Job<>(key, call, action));
    }
  }

  /** Hands over the calls that have ended, and sees that the others are made. */
  public void advance(Tick tick, BiConsumer<K, Call<T>> ended) {
    // Asked first: once nothing waits, each result is either here or ends its worker's call.
    boolean allHaveBegun = waiting.isEmpty();
    for (Result<K> result; (result = results.poll()) != null; ) {
      result.delivery().run();
      ended.accept(result.key(), requireNonNull(unfinished.remove(result.key())));
    }
    if (allHaveBegun) {
      nextHire = null;
    } else if (nextHire == null || tick.hasReached(nextHire)) {
      hire();
      nextHire = tick.now().plus(BETWEEN_HIRES);
      tick.wakeAt(nextHire);
    }
  }

  private void hire() {
    // More would not help while the last ones have yet to get a core or a thread.
    if (nextHire != null && notYetRunning.get() > 0) {
      return;
    }
    boolean areStuck = nextHire != null && begunSinceHire.get() <= FEW_CALLS * lastHire;
    lastHire = Math.min(waiting.size(), Math.max(workersAtFirst, areStuck ? 2 * lastHire : 0));
    begunSinceHire.set(0);
    notYetRunning.addAndGet(lastHire);
    for (int i = 0; i < lastHire; i++) {
      calls.start(lane, new Worker());
    }
  }

  public boolean contains(K key) {
    return unfinished.containsKey(key);
  }

  /** Whether that call was added so long ago, and has not ended. */
  public boolean isOverdue(K key, Tick tick, Duration patience) {
    Call<T> call = unfinished.get(key);
    return call != null && call.isSettled(tick, patience);
  }

  public int size() {
    return unfinished.size();
  }

  public boolean isEmpty() {
    return unfinished.isEmpty();
  }

  private final class Worker implements Callable<Boolean> {
    // Kept until it has ended, so that a worker which is run again goes on with it.
    private @Nullable Job<K, T> job;

    @Override
    public Boolean call() {
      if (job == null) {
        notYetRunning.decrementAndGet();
        job = waiting.poll();
      }
      for (; job != null; job = waiting.poll()) {
        begunSinceHire.incrementAndGet();
        results.add(new Result<>(job.key(), job.call().perform(job.action())));
      }
      return true;
    }
  }
}
