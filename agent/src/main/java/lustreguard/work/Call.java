package lustreguard.work;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import lustreguard.text.Text;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import org.jspecify.annotations.Nullable;

/** An action that has been started, and what came of it. It changes only between turns. */
public final class Call<T> {
  private final Moment started;
  private @Nullable T value;
  private @Nullable String problem;

  public Call(Moment started) {
    this.started = started;
  }

  /** Makes the call on this thread. Returns the delivery, which must be made between turns. */
  public Runnable perform(Callable<T> action) {
    try {
      T result = action.call();
      return () -> value = result;
    } catch (Exception | OutOfMemoryError e) {
      // The error is how Java says that the node has no pid left for a thread.
      return () -> problem = Text.reason(e);
    }
  }

  /** What it saw, it saw after this. */
  public Moment started() {
    return started;
  }

  public boolean isDone() {
    return value != null || problem != null;
  }

  /** Whether it is done, or has been waited for long enough. */
  public boolean isSettled(Tick tick, Duration patience) {
    return isDone() || tick.hasReached(started.plus(patience));
  }

  public Optional<T> value() {
    return Optional.ofNullable(value);
  }

  public Optional<String> problem() {
    return Optional.ofNullable(problem);
  }
}
