package lustreguard.linux;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import lustreguard.work.FanOut;
import lustreguard.work.ThreadPools;

/** Finds every other mount namespace on the node, and reads each one's mounts. */
public final class Namespaces {
  private static final Duration PATIENCE = Duration.ofSeconds(1);
  // In characters. Any user can make namespaces, and fill them with long paths.
  private static final long MOST_KEPT = 64L << 20;

  // Those that only a thread or a descriptor leads to. The search for holders comes across them.
  private final Map<String, Namespace> reported = new ConcurrentHashMap<>();
  private final FanOut<String, Optional<TableExcerpt>> reads;

  public Namespaces(ThreadPools pools) {
    reads = new FanOut<>(pools.clock(), pools.release(), PATIENCE);
  }

  void report(String name, String handle) {
    reported.put(name, new Namespace(name, handle, Optional.empty()));
  }

  /** Keeps of each table the wanted mounts, and whatever a file system can rest on or hide in. */
  public OtherNamespaces read(MountTable own, Predicate<Mount> wanted) throws IOException {
    Map<String, List<Namespace>> next = new LinkedHashMap<>();
    for (String pid : Proc.pids()) {
      nameOf(pid)
          .ifPresent(
              name -> add(next, new Namespace(name, "/proc/" + pid + "/ns/mnt", Optional.empty())));
    }
    reported.values().forEach(namespace -> add(next, namespace));
    addPinnedIn(own, next);
    Set<String> seen = new HashSet<>(Set.of(own.namespace().name()));
    List<MountTable> tables = new ArrayList<>();
    List<String> unread = new ArrayList<>();
    BitSet listed = new BitSet();
    AtomicLong room = new AtomicLong(MOST_KEPT);
    // A namespace may be pinned in one that is itself only pinned.
    while (!next.isEmpty()) {
      next.keySet().removeAll(seen);
      seen.addAll(next.keySet());
      Map<String, List<Namespace>> round = new LinkedHashMap<>(next);
      next.clear();
      Map<String, Optional<TableExcerpt>> read =
          reads.ask(
              round.keySet(),
              name -> readThroughAny(requireNonNull(round.get(name)), wanted, room));
      for (String name : round.keySet()) {
        Optional<TableExcerpt> excerpt = read.get(name);
        if (excerpt == null) {
          unread.add(name);
        } else if (excerpt.isEmpty()) {
          reported.remove(name);
        } else {
          tables.add(excerpt.get().table());
          Arrays.stream(excerpt.get().ids()).forEach(listed::set);
          addPinnedIn(excerpt.get().table(), next);
        }
      }
    }
    return new OtherNamespaces(tables, listed::get, unread);
  }

  private static void add(Map<String, List<Namespace>> ways, Namespace namespace) {
    ways.computeIfAbsent(namespace.name(), unused -> new ArrayList<>()).add(namespace);
  }

  private static void addPinnedIn(MountTable table, Map<String, List<Namespace>> ways) {
    for (Mount mount : table.mounts()) {
      if (mount.pinsNamespace()) {
        add(
            ways,
            new Namespace(
                mount.root(),
                mount.point(),
                Optional.of(table.namespace()).filter(via -> !via.isOwn())));
      }
    }
  }

  /** Empty if it has ended. From inside, since mountinfo leaves out what is outside a chroot. */
  private static Optional<TableExcerpt> readThroughAny(
      List<Namespace> ways, Predicate<Mount> wanted, AtomicLong room) throws IOException {
    for (Namespace way : ways) {
      try {
        return Optional.of(way.visit(() -> TableExcerpt.read(way, wanted, room)));
      } catch (Errno e) {
        if (!e.meansGone()) {
          throw e;
        }
      }
    }
    return Optional.empty();
  }

  public static Optional<String> nameOf(String pid) {
    try {
      return Optional.of(Proc.ROOT.readlink(pid + "/ns/mnt"));
    } catch (Errno e) {
      return Optional.empty();
    }
  }
}
