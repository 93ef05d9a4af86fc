package lustreguard.linux;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import lustreguard.time.Clock;
import lustreguard.time.Wakeup;
import lustreguard.work.Task;
import lustreguard.work.Workers;

/**
 * Pauses a daemon's threads, as a debugger would. Unlike SIGSTOP this can leave its other threads
 * running, and the kernel undoes it if the agent dies.
 */
public final class Restraint {
  private static final long PTRACE_SEIZE = 0x4206;
  private static final long PTRACE_INTERRUPT = 0x4207;
  // Longer than any notice.
  private static final Duration LONGEST = Duration.ofMinutes(20);
  private static final Duration PATIENCE = Duration.ofMillis(500);

  /** Which threads to pause. */
  public enum Threads {
    MAIN,
    ALL_BUT_MAIN
  }

  private final Wakeup lifted = new Wakeup();

  private Restraint() {}

  /** Fails where the kernel allows no tracing, or the process has a tracer already. */
  public static Restraint on(ProcessId process, Threads which, Clock clock) throws IOException {
    Restraint restraint = new Restraint();
    CompletableFuture<Optional<IOException>> failure = new CompletableFuture<>();
    Wakeup tried = new Wakeup();
    try {
      // The pause lasts exactly as long as the thread that began it.
      Workers.spawn(
          "restraint",
          () -> {
            try {
              pause(process, which);
              failure.complete(Optional.empty());
            } catch (IOException e) {
              failure.complete(Optional.of(e));
            }
            tried.signal();
            if (failure.join().isEmpty()) {
              restraint.lifted.await(clock.after(LONGEST));
            }
          });
    } catch (OutOfMemoryError noThread) {
      throw new IOException("the node has no pid left", noThread);
    }
    tried.await(clock.after(PATIENCE));
    Optional<IOException> problem = failure.getNow(Optional.of(new Task.Overdue()));
    if (problem.isPresent()) {
      restraint.lift();
      throw problem.get();
    }
    return restraint;
  }

  private static void pause(ProcessId process, Threads which) throws IOException {
    if (process.pid() <= 1 || Processes.liveness(process) != Liveness.RUNNING) {
      throw new Errno("ptrace", Errno.ESRCH);
    }
    for (String name : Proc.ROOT.numbers(process.pid() + "/task")) {
      int thread = Integer.parseInt(name);
      if ((thread == process.pid()) == (which == Threads.MAIN)) {
        try {
          Libc.check(Libc.syscall(Libc.SYS_PTRACE, PTRACE_SEIZE, thread, 0, 0, 0), "ptrace");
          Libc.check(Libc.syscall(Libc.SYS_PTRACE, PTRACE_INTERRUPT, thread, 0, 0, 0), "ptrace");
        } catch (Errno e) {
          if (!e.meansGone()) {
            throw e;
          }
        }
      }
    }
  }

  public void lift() {
    lifted.signal();
  }
}
