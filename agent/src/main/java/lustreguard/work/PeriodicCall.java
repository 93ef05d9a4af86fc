package lustreguard.work;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import org.jspecify.annotations.Nullable;

/**
 * A call that is made again and again, one at a time. While it is not urgent it takes the turns
 * that the polls bring anyway, and so costs an idle node no timer.
 */
public final class PeriodicCall<T> {
  // So that one due just after a poll does not wait for the next.
  private static final Duration EARLY = Duration.ofMillis(500);
  // A last resort, should no turn come.
  private static final Duration LATE = Duration.ofMinutes(1);

  private @Nullable Call<T> call;
  private Moment earliest;
  private Moment latest;
  private boolean isHurried;

  public PeriodicCall(Moment first) {
    earliest = first;
    latest = first;
  }

  public void ask(Tick tick, Supplier<Call<T>> start) {
    if (call == null && (isHurried || !tick.now().isBefore(earliest) || tick.hasReached(latest))) {
      isHurried = false;
      call = start.get();
    }
  }

  /** The next call is made as soon as the last has ended. */
  public void hurry() {
    isHurried = true;
  }

  /** The answer, once. {@link #repeatAt} must follow. */
  public Optional<Call<T>> take() {
    Optional<Call<T>> answer = Optional.ofNullable(call).filter(Call::isDone);
    if (answer.isPresent()) {
      call = null;
    }
    return answer;
  }

  public void repeatAt(Moment due, boolean isUrgent, Duration interval) {
    boolean isExact = isUrgent || interval.compareTo(EARLY.multipliedBy(4)) < 0;
    earliest = isExact ? due : due.minus(EARLY);
    latest = isExact ? due : due.plus(LATE);
  }
}
