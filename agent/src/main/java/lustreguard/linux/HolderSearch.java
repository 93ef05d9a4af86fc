package lustreguard.linux;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntPredicate;
import lustreguard.work.FanOut;
import lustreguard.work.ThreadPools;

/** Searches every process for the holders of one file system, again and again. */
public final class HolderSearch {
  private static final Duration PATIENCE = Duration.ofMillis(200);

  /**
   * A process that keeps the file system alive.
   *
   * @param how in words: "open file", "working directory"
   */
  public record Hold(ProcessInfo process, String how, boolean servesFuse) {}

  /**
   * What a search found.
   *
   * @param unread the pids that could not be read yet, and so may be holders
   * @param stillReading one of them is only slow, and has got further since the last search
   * @param mayBeAlive false for a pid that the search found no process for
   */
  public record Result(
      List<Hold> holds,
      Set<Integer> heldMountIds,
      Set<Integer> unread,
      boolean stillReading,
      IntPredicate mayBeAlive) {}

  private final Namespaces namespaces;
  private final FanOut<String, Optional<Hold>> inspections;
  private final AtomicInteger readingMaps = new AtomicInteger();
  private final AtomicBoolean lateProgress = new AtomicBoolean();

  public HolderSearch(ThreadPools pools, Namespaces namespaces) {
    this.namespaces = namespaces;
    inspections = new FanOut<>(pools.clock(), pools.release(), PATIENCE);
  }

  public Result run(HolderCriteria criteria) throws IOException {
    AtomicBoolean isOver = new AtomicBoolean();
    Runnable progress =
        () -> {
          if (isOver.get()) {
            lateProgress.set(true);
          }
        };
    ProcessInspector inspector = new ProcessInspector(criteria, namespaces, readingMaps, progress);
    List<String> pids = Proc.pids();
    pids.remove(Integer.toString(Processes.OWN_PID));
    Map<String, Optional<Hold>> read = inspections.ask(pids, inspector::inspect);
    isOver.set(true);
    List<Hold> holds = new ArrayList<>();
    Set<Integer> unread = new HashSet<>();
    Set<Integer> alive = new HashSet<>();
    for (String pid : pids) {
      if (!inspector.sawEnded(pid)) {
        alive.add(Integer.valueOf(pid));
      }
      Optional<Hold> hold = read.get(pid);
      if (hold == null) {
        unread.add(Integer.parseInt(pid));
      } else {
        hold.ifPresent(holds::add);
      }
    }
    return new Result(
        holds, inspector.heldMountIds(), unread, lateProgress.getAndSet(false), alive::contains);
  }
}
