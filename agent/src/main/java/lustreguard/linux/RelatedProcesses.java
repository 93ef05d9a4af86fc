package lustreguard.linux;

import static java.util.Objects.requireNonNull;

import com.sun.jna.Platform;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import lustreguard.work.FanOut;
import lustreguard.work.ThreadPools;

/** Finds the processes that are related to some, and reads how far their writing has got. */
public final class RelatedProcesses {
  private static final Duration PATIENCE = Duration.ofMillis(200);
  private static final int NEWEST_THREADS = 256;
  private static final Pattern NAMESPACE_INIT = Pattern.compile("\nNSpid:\t.*\t1\n");

  // write, writev, pwrite64, pwritev, pwritev2 and sendfile. Each has its file first.
  private static final Set<String> WRITES_TO_FIRST_ARGUMENT =
      Platform.isARM()
          ? Set.of("64", "66", "68", "70", "287", "71")
          : Set.of("1", "20", "18", "296", "328", "40");
  // close, sync, fsync, fdatasync, syncfs, sync_file_range, msync and copy_file_range.
  private static final Set<String> WAITS_FOR_STORAGE =
      Platform.isARM()
          ? Set.of("57", "81", "82", "83", "267", "84", "227", "285")
          : Set.of("3", "162", "74", "75", "306", "277", "26", "326");

  private final FanOut<String, ProcessStat> stats;
  private final FanOut<ProcessId, RelatedProcess> details;

  public RelatedProcesses(ThreadPools pools) {
    stats = new FanOut<>(pools.clock(), pools.side(), PATIENCE);
    details = new FanOut<>(pools.clock(), pools.side(), PATIENCE);
  }

  /**
   * These processes, their ancestors and descendants, and the members of these sessions with
   * theirs. One that has ended or cannot be read is left out.
   */
  public List<RelatedProcess> of(Set<ProcessId> processes, Set<Integer> sessions)
      throws IOException {
    Map<Integer, ProcessStat> all = new HashMap<>();
    for (ProcessStat stat :
        stats.ask(Proc.pids(), pid -> ProcessStat.read(Proc.ROOT, pid + "/stat")).values()) {
      if (!stat.isKernelThread() && stat.liveness() == Liveness.RUNNING) {
        all.put(stat.id().pid(), stat);
      }
    }
    Map<ProcessId, ProcessStat> wanted = new HashMap<>();
    for (ProcessStat stat : all.values()) {
      List<ProcessStat> line = Ancestry.of(stat, child -> all.get(child.parentPid()));
      if (line.stream()
          .anyMatch(it -> processes.contains(it.id()) || sessions.contains(it.session()))) {
        line.forEach(it -> wanted.put(it.id(), it));
      }
    }
    Map<ProcessId, RelatedProcess> read =
        details.ask(wanted.keySet(), id -> read(requireNonNull(wanted.get(id))));
    // One whose details are slow in coming still links its children to their ancestors.
    return wanted.values().stream()
        .map(stat -> read.getOrDefault(stat.id(), describe(stat, false, 0, false)))
        .toList();
  }

  private static RelatedProcess read(ProcessStat stat) throws IOException {
    try (Fd process = Proc.ROOT.open(Integer.toString(stat.id().pid()))) {
      return describe(
          stat,
          NAMESPACE_INIT.matcher(process.text("status")).find(),
          written(process),
          isAnyThreadWriting(process));
    }
  }

  private static RelatedProcess describe(
      ProcessStat stat, boolean isInit, long written, boolean waits) {
    boolean leadsTerminal = stat.hasTerminal() && stat.session() == stat.id().pid();
    return new RelatedProcess(
        stat.id(), stat.parentPid(), stat.session(), isInit || leadsTerminal, written, waits);
  }

  /** wchar grows as each call returns, and write_bytes with each page, also of a mapped file. */
  private static long written(Fd process) {
    try {
      String io = process.head("io", 512);
      return Proc.number(io, "\nwchar: ") + Proc.number(io, "\nwrite_bytes: ");
    } catch (Errno noAccounting) {
      return 0;
    }
  }

  private static boolean isAnyThreadWriting(Fd process) throws IOException {
    List<String> threads = process.numbers("task");
    return threads.stream()
        .skip(Math.max(0, threads.size() - NEWEST_THREADS))
        .anyMatch(thread -> isWriting(process, "task/" + thread));
  }

  private static boolean isWriting(Fd process, String thread) {
    try {
      String[] call = process.head(thread + "/syscall", 64).split(" ", 3);
      if (call.length < 3 || !WRITES_TO_FIRST_ARGUMENT.contains(call[0])) {
        return WAITS_FOR_STORAGE.contains(call[0]);
      }
      // A full pipe or a stopped terminal may never drain.
      String file =
          process.readlink(
              thread + "/fd/" + (int) Long.parseUnsignedLong(call[1].substring(2), 16));
      return file.startsWith("/") && !file.matches("/dev/(pts/|tty).*");
    } catch (Errno endedOrForbidden) {
      return isInUninterruptibleSleep(process, thread);
    }
  }

  /** All that shows where the kernel forbids tracing. */
  private static boolean isInUninterruptibleSleep(Fd process, String thread) {
    try {
      char state = ProcessStat.read(process, thread + "/stat").state();
      return state == 'D' || state == 'I';
    } catch (Errno ended) {
      return false;
    }
  }
}
