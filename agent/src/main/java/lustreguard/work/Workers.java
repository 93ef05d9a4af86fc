package lustreguard.work;

import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Threads for calls that may never return. Some exist from the start, since a runaway job may have
 * taken every pid by the time of the notice. More are added while all of those are busy or stuck.
 */
public final class Workers implements Executor {
  /** The service's thread that keeps time, by which another process knows the service. */
  public static final String DECISIONS = "lustre-guard";

  private static final int MOST = 256;
  // Idle workers take work in turn, so a trickle of calls keeps as many as it has in this time.
  private static final int SPARE_SECONDS = 10;

  private final BlockingQueue<Runnable> handOver =
      new LinkedTransferQueue<>() {
        // The pool adds a thread when its queue refuses, which this does unless one is idle.
        @Override
        public boolean offer(Runnable work) {
          return tryTransfer(work);
        }
      };
  private final ThreadPoolExecutor pool;

  public Workers(String name, int permanent) {
    this(name, permanent, MOST);
  }

  Workers(String name, int permanent, int most) {
    pool =
        new ThreadPoolExecutor(
            permanent, most, SPARE_SECONDS, TimeUnit.SECONDS, handOver, body -> thread(name, body));
    pool.prestartAllCoreThreads();
  }

  /** A named thread for a duty that lasts as long as the process. */
  public static void spawn(String name, Runnable body) {
    thread(name, body).start();
  }

  /** Tries on a thread of its own until it succeeds, and pauses twice as long each time. */
  public static void retry(String name, Duration longestPause, BooleanSupplier attempt) {
    spawn(
        name,
        () -> {
          for (long pause = Duration.ofMillis(250).toNanos();
              !attempt.getAsBoolean();
              pause = Math.min(longestPause.toNanos(), pause * 2)) {
            LockSupport.parkNanos(pause);
          }
        });
  }

  /** For an orderly exit, as on SIGTERM. */
  public static void atExit(String name, Runnable body) {
    Runtime.getRuntime().addShutdownHook(thread(name, body));
  }

  private static Thread thread(String name, Runnable body) {
    Thread thread = new Thread(body, name);
    thread.setDaemon(true);
    return thread;
  }

  @Override
  public void execute(Runnable work) {
    try {
      pool.execute(work);
    } catch (RejectedExecutionException | OutOfMemoryError noThread) {
      handOver.add(work);
    }
  }

  public <T> Task<T> start(Callable<T> work) {
    FutureTask<T> future = new FutureTask<>(work);
    execute(future);
    return new Task<>(future);
  }
}
