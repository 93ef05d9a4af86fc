package lustreguard.linux;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import lustreguard.text.Text;
import lustreguard.time.Clock;
import lustreguard.time.Deadline;
import lustreguard.time.Wakeup;
import lustreguard.work.Workers;
import org.jspecify.annotations.Nullable;

/**
 * Pauses threads with ptrace. Unlike SIGSTOP this can leave a process's other threads running, its
 * parent is not told, and the kernel undoes it if the agent dies.
 */
public final class PtracePauses {
  private static final long PTRACE_SEIZE = 0x4206;
  private static final long PTRACE_INTERRUPT = 0x4207;
  // Longer than any notice.
  private static final Duration LONGEST = Duration.ofMinutes(20);
  private static final Duration PATIENCE = Duration.ofMillis(500);
  private static final Duration UNTIL_STOPPED = Duration.ofMillis(100);

  private final Clock clock;
  private final Map<Pause, Tracer> tracers = new HashMap<>();

  public PtracePauses(Clock clock) {
    this.clock = clock;
  }

  /**
   * Lifts every other pause. Returns why each of these is not in force, as where the kernel allows
   * no tracing or the process has a tracer already.
   */
  public synchronized Map<Pause, String> keepOnly(Set<Pause> wanted) {
    for (Pause pause : List.copyOf(tracers.keySet())) {
      if (!wanted.contains(pause)) {
        requireNonNull(tracers.remove(pause)).lifted.signal();
      }
    }
    wanted.forEach(pause -> tracers.computeIfAbsent(pause, Tracer::new).start());
    Deadline deadline = clock.after(PATIENCE);
    Map<Pause, String> problems = new HashMap<>();
    tracers.forEach(
        (pause, tracer) -> tracer.problem(deadline).ifPresent(why -> problems.put(pause, why)));
    return problems;
  }

  /** A pause lasts exactly as long as the thread that began it. */
  private final class Tracer {
    private final Pause pause;
    private final Wakeup tried = new Wakeup();
    private final Wakeup lifted = new Wakeup();
    private volatile @Nullable String problem = "no answer in time";
    private boolean hasStarted;
    private boolean wasAwaited;

    Tracer(Pause pause) {
      this.pause = pause;
    }

    void start() {
      try {
        if (!hasStarted) {
          hasStarted = true;
          Workers.spawn("ptrace", this::trace);
        }
      } catch (OutOfMemoryError noThread) {
        problem = "the node has no pid left";
        tried.signal();
      }
    }

    Optional<String> problem(Deadline deadline) {
      if (!wasAwaited) {
        wasAwaited = true;
        tried.await(deadline);
      }
      return Optional.ofNullable(problem);
    }

    private void trace() {
      try {
        stopThreads();
        problem = null;
      } catch (IOException e) {
        problem = Text.reason(e);
      }
      tried.signal();
      if (problem == null) {
        lifted.await(clock.after(LONGEST));
      }
    }

    private void stopThreads() throws IOException {
      int pid = pause.process().pid();
      if (pid <= 1 || Processes.liveness(pause.process()) != Liveness.RUNNING) {
        throw new Errno("ptrace", Errno.ESRCH);
      }
      List<String> threads =
          Proc.ROOT.numbers(pid + "/task").stream()
              .filter(thread -> isWanted(Integer.parseInt(thread) == pid))
              .toList();
      for (String thread : threads) {
        interrupt(Integer.parseInt(thread));
      }
      // One that waits for a signal could otherwise still take it on its way to the stop.
      Deadline deadline = clock.after(UNTIL_STOPPED);
      for (String thread : threads) {
        while (isRunning(pid + "/task/" + thread) && !deadline.hasPassed()) {
          new Wakeup().await(clock.afterMillis(1));
        }
      }
    }

    private boolean isWanted(boolean isMain) {
      return pause.threads() == Pause.Threads.ALL
          || isMain == (pause.threads() == Pause.Threads.MAIN);
    }
  }

  private static void interrupt(int thread) throws Errno {
    try {
      Libc.check(Libc.syscall(Libc.SYS_PTRACE, PTRACE_SEIZE, thread, 0, 0, 0), "ptrace");
      Libc.check(Libc.syscall(Libc.SYS_PTRACE, PTRACE_INTERRUPT, thread, 0, 0, 0), "ptrace");
    } catch (Errno e) {
      if (!e.meansGone()) {
        throw e;
      }
    }
  }

  private static boolean isRunning(String thread) {
    try {
      return ProcessStat.read(Proc.ROOT, thread + "/stat").state() == 'R';
    } catch (Errno ended) {
      return false;
    }
  }
}
