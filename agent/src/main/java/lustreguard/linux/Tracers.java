package lustreguard.linux;

import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Finds who keeps a killed process from exiting by tracing it, as strace and gdb do. */
public final class Tracers {
  private Tracers() {}

  /** Each thread may have its own. Never PID 1 or the agent, which pauses slurmstepd this way. */
  public static List<ProcessInfo> holdingBack(ProcessId stuck) throws IOException {
    Set<Long> tracers = new LinkedHashSet<>();
    try (Fd process = Proc.ROOT.open(Integer.toString(stuck.pid()))) {
      if (!ProcessStat.read(process, "stat").id().equals(stuck)) {
        return List.of();
      }
      for (String thread : process.numbers("task")) {
        String status = statusOf(process, "task/" + thread);
        // Stopped at its exit, or ended and waiting for the tracer to reap it.
        if (status.contains("\nState:\tt") || status.contains("\nState:\tZ")) {
          tracers.add(Proc.number(status, "\nTracerPid:\t"));
        }
      }
    } catch (Errno e) {
      if (!e.meansGone()) {
        throw e;
      }
    }
    return tracers.stream()
        .filter(thread -> thread > 0)
        .map(thread -> (int) Proc.number(statusOf(Proc.ROOT, thread.toString()), "\nTgid:\t"))
        .filter(pid -> pid > 1 && pid != Processes.OWN_PID)
        .distinct()
        .flatMap(pid -> Processes.find(pid).stream())
        .toList();
  }

  private static String statusOf(Fd directory, String task) {
    try {
      return directory.head(task + "/status", 512);
    } catch (Errno ended) {
      return "";
    }
  }
}
