package lustreguard.work;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import lustreguard.text.Text;
import lustreguard.time.Deadline;

/**
 * Work on another thread. A call that is stuck on a dead server cannot be interrupted, so callers
 * wait until a deadline and then abandon it.
 */
public final class Task<T> {
  private final FutureTask<T> future;

  Task(FutureTask<T> future) {
    this.future = future;
  }

  /** The result. Throws the work's own failure, or {@link Overdue} at the deadline. */
  public T get(Deadline deadline) throws IOException {
    try {
      return future.get(deadline.remaining().toNanos(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException e) {
      throw new Overdue();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Overdue();
    } catch (ExecutionException e) {
      Throwable cause = requireNonNullElse(e.getCause(), e);
      throw cause instanceof IOException io ? io : new IOException(Text.reason(cause), cause);
    }
  }

  /** The result, or nothing if the work failed or is not done by the deadline. */
  public Optional<T> result(Deadline deadline) {
    try {
      return Optional.of(get(deadline));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** The deadline came first. */
  public static final class Overdue extends IOException {
    public Overdue() {
      super("no answer in time");
    }
  }
}
