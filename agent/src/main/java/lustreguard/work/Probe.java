package lustreguard.work;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import lustreguard.time.Moment;
import lustreguard.time.Tick;

/** A question that is put again and again, one at a time unless an answer is long overdue. */
public final class Probe<T> {
  private static final Duration PATIENCE = Duration.ofSeconds(1);
  private static final int MOST_DOUBLINGS = 10;

  private final List<Call<T>> underway = new ArrayList<>();

  /** Call it on every turn for as long as an answer is wanted. */
  public void ask(Tick tick, Supplier<Call<T>> question) {
    if (underway.isEmpty() || tick.hasReached(overdueAt())) {
      underway.add(question.get());
      tick.wakeAt(overdueAt());
    }
  }

  private Moment overdueAt() {
    int earlier = underway.size() - 1;
    return underway
        .get(earlier)
        .started()
        .plus(PATIENCE.multipliedBy(1L << Math.min(earlier, MOST_DOUBLINGS)));
  }

  /** The newest answer or failure, once. Older questions are forgotten with it. */
  public Optional<Call<T>> take() {
    for (int i = underway.size() - 1; i >= 0; i--) {
      Call<T> call = underway.get(i);
      if (call.isDone()) {
        underway.subList(0, i + 1).clear();
        return Optional.of(call);
      }
    }
    return Optional.empty();
  }

  /** Whether no answer is on its way. */
  public boolean isIdle() {
    return underway.isEmpty();
  }
}
