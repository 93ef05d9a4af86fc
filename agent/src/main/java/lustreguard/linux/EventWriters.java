package lustreguard.linux;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import lustreguard.work.FanOut;
import lustreguard.work.ThreadPools;

/** Finds the user and the job behind an event's pid, and remembers them for when it has ended. */
final class EventWriters {
  private static final Duration PATIENCE = Duration.ofMillis(100);
  private static final int MOST = 2048;
  private static final long PF_EXITING = 0x4;

  private record Known(ProcessId id, Owner owner) {}

  /** A process that was running when it was inspected for that batch of events. */
  private record Running(Known process, long batch) {}

  private final FanOut<Integer, Optional<Running>> inspections;
  private final Map<Integer, Known> known = new LinkedHashMap<>();
  private boolean hasMetNewcomer;
  private long batches;

  EventWriters(ThreadPools pools) {
    inspections = new FanOut<>(pools.clock(), pools.side(), PATIENCE);
  }

  Map<Integer, WriteHistory.Writer> of(Set<Integer> pids) {
    Map<Integer, Known> before = new HashMap<>();
    for (int pid : pids) {
      Optional.ofNullable(known.remove(pid)).ifPresent(process -> before.put(pid, process));
    }
    hasMetNewcomer = before.size() < pids.size();
    long batch = ++batches;
    Map<Integer, Optional<Running>> answers =
        inspections.ask(
            pids,
            pid ->
                inspect(pid, Optional.ofNullable(before.get(pid)))
                    .map(process -> new Running(process, batch)));
    Map<Integer, WriteHistory.Writer> writers = new HashMap<>();
    for (int pid : pids) {
      Optional<Running> answer = answers.getOrDefault(pid, Optional.empty());
      // A late answer for an earlier batch names the owner, but the process may have died since.
      boolean isAlive = answer.filter(running -> running.batch() == batch).isPresent();
      Optional<Known> process =
          answer.map(Running::process).or(() -> Optional.ofNullable(before.get(pid)));
      // One that is exiting may have more files to close.
      process.ifPresent(found -> known.put(pid, found));
      writers.put(
          pid, new WriteHistory.Writer(process.map(Known::owner).orElse(Owner.UNKNOWN), isAlive));
    }
    while (known.size() > MOST) {
      known.remove(known.keySet().iterator().next());
    }
    return writers;
  }

  /** Whether the last call met a process for the first time. */
  boolean hasMetNewcomer() {
    return hasMetNewcomer;
  }

  /** A pid may be another process's by the time that it is seen again. */
  void forgetEnded() {
    known.keySet().removeIf(EventWriters::hasEnded);
  }

  private static boolean hasEnded(int pid) {
    try {
      Proc.ROOT.stat(Integer.toString(pid));
      return false;
    } catch (Errno e) {
      return e.meansGone();
    }
  }

  private static Optional<Known> inspect(int pid, Optional<Known> before) throws IOException {
    try (Fd directory = Proc.ROOT.open(Integer.toString(pid))) {
      ProcessStat stat = ProcessStat.read(directory, "stat");
      // Not its liveness, by which it runs while it has a second thread that is exiting too.
      if ((stat.flags() & PF_EXITING) != 0) {
        return Optional.empty();
      }
      return before.filter(process -> process.id().equals(stat.id())).isPresent()
          ? before
          : Optional.of(
              new Known(
                  stat.id(), new Owner(ProcessInfo.read(directory, stat).uid(), Owner.jobOf(pid))));
    }
  }
}
