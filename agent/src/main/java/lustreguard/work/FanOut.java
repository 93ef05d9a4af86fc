package lustreguard.work;

import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import lustreguard.time.Clock;
import lustreguard.time.Deadline;
import lustreguard.time.Moment;
import lustreguard.time.Wakeup;

/**
 * Asks the same of many things, any of which may block for ever. One that does is left behind on
 * its thread, and is not asked again until it has answered; a later run gets that answer.
 */
public final class FanOut<K, V> {
  private static final Duration STALL = Duration.ofMillis(50);
  private static final Duration LATE_ANSWERS_KEEP = Duration.ofSeconds(2);
  private static final int KEYS_PER_WORKER = 64;
  private static final int CORES = Math.min(4, Runtime.getRuntime().availableProcessors());
  private static final int MOST_STUCK = 64;

  /** One question. A failure leaves its key out of the result. */
  @FunctionalInterface
  public interface Question<K, V> {
    V ask(K key) throws IOException;
  }

  private record Answer<V>(Optional<V> value, Moment at) {}

  private final Clock clock;
  private final Workers workers;
  private final Duration patience;
  private final Map<K, CompletableFuture<Answer<V>>> overdue = new ConcurrentHashMap<>();

  /** A run ends when no answer has come for as long as the patience. */
  public FanOut(Clock clock, Workers workers, Duration patience) {
    this.clock = clock;
    this.workers = workers;
    this.patience = patience;
  }

  public Optional<V> ask(K key, Question<K, V> question) {
    return Optional.ofNullable(ask(List.of(key), question).get(key));
  }

  /** The answers that came in time, in the order of the keys. */
  public Map<K, V> ask(Collection<K> keys, Question<K, V> question) {
    forgetOldAnswers();
    Run run = new Run(question);
    Map<K, CompletableFuture<Answer<V>>> asked = new LinkedHashMap<>();
    for (K key : keys) {
      CompletableFuture<Answer<V>> late = overdue.get(key);
      asked.put(key, late == null ? run.add(key) : late);
    }
    run.await();
    Map<K, V> answers = new LinkedHashMap<>();
    asked.forEach(
        (key, answer) -> {
          if (answer.isDone()) {
            overdue.remove(key, answer);
            answer.join().value().ifPresent(value -> answers.put(key, value));
          } else {
            overdue.put(key, answer);
          }
        });
    return answers;
  }

  private void forgetOldAnswers() {
    if (!overdue.isEmpty()) {
      Moment old = clock.now().minus(LATE_ANSWERS_KEEP);
      overdue.values().removeIf(late -> late.isDone() && late.join().at().isBefore(old));
    }
  }

  private final class Run {
    private final Question<K, V> question;
    private final Queue<Map.Entry<K, CompletableFuture<Answer<V>>>> pending =
        new ConcurrentLinkedQueue<>();
    private final AtomicInteger unanswered = new AtomicInteger();
    private final Wakeup finished = new Wakeup();

    Run(Question<K, V> question) {
      this.question = question;
    }

    CompletableFuture<Answer<V>> add(K key) {
      CompletableFuture<Answer<V>> answer = new CompletableFuture<>();
      pending.add(Map.entry(key, answer));
      unanswered.incrementAndGet();
      return answer;
    }

    void await() {
      int hired = 0;
      int wanted = Math.min(CORES, 1 + unanswered.get() / KEYS_PER_WORKER);
      Deadline giveUp = clock.after(patience);
      // With no worker yet it must not give up, or its keys would count as overdue for ever.
      for (int before; (before = unanswered.get()) > 0 && (hired == 0 || !giveUp.hasPassed()); ) {
        for (; hired < wanted && !pending.isEmpty(); hired++) {
          workers.execute(this::work);
        }
        finished.await(clock.after(STALL));
        if (unanswered.get() < before) {
          giveUp = clock.after(patience);
        } else if (hired < MOST_STUCK && !pending.isEmpty()) {
          // Doubling, since every rank of a job may be stuck in the same way.
          wanted = 2 * hired;
          giveUp = clock.after(patience);
        }
      }
    }

    private void work() {
      for (Map.Entry<K, CompletableFuture<Answer<V>>> next; (next = pending.poll()) != null; ) {
        next.getValue().complete(new Answer<>(answer(next.getKey()), clock.now()));
        if (unanswered.decrementAndGet() == 0) {
          finished.signal();
        }
      }
    }

    private Optional<V> answer(K key) {
      try {
        return Optional.of(question.ask(key));
      } catch (IOException | RuntimeException | OutOfMemoryError unknown) {
        // The error is how Java says that the node has no pid left for a thread.
        return Optional.empty();
      }
    }
  }
}
