package lustreguard.scheduler.detection;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import lustreguard.linux.ProcessInfo;
import lustreguard.linux.Processes;
import lustreguard.scheduler.Commands;
import lustreguard.scheduler.NodeIdentity;
import lustreguard.scheduler.Scheduler;
import lustreguard.scheduler.SchedulerKind;
import lustreguard.scheduler.SchedulerSource;
import lustreguard.scheduler.gridengine.GridEngine;
import lustreguard.scheduler.openpbs.OpenPbs;
import lustreguard.scheduler.slurm.Slurm;
import lustreguard.text.Text;
import lustreguard.time.Deadline;
import lustreguard.work.ThreadPools;

/**
 * Picks this node's scheduler each time that it is needed, and never waits for it past a deadline.
 */
public final class Schedulers implements SchedulerSource {
  public static final Duration REOPEN_LIMIT = Duration.ofSeconds(30);

  private record Found(SchedulerKind kind, Commands commands) {}

  private final Set<SchedulerKind> candidates;
  private final NodeIdentity identity;
  private final Path lastingState;
  private final ThreadPools pools;

  /**
   * With one candidate it is used whether or not its daemon runs; with several, the one that does.
   */
  public Schedulers(
      Set<SchedulerKind> candidates, NodeIdentity identity, Path lastingState, ThreadPools pools) {
    this.candidates = candidates;
    this.identity = identity;
    this.lastingState = lastingState;
    this.pools = pools;
  }

  @Override
  public Optional<Scheduler> open(Consumer<SchedulerKind> named) throws IOException {
    Optional<Found> found = find();
    found.ifPresent(scheduler -> named.accept(scheduler.kind()));
    return found.isEmpty() ? Optional.empty() : Optional.of(open(found.get()));
  }

  /** What came of a try to reopen the node. */
  public enum Reopening {
    NO_SCHEDULER,
    LEFT_ALONE,
    REOPENED
  }

  /** Reopens the node only if an agent closed it, and it is still wanted once that is known. */
  public Reopening reopen(BooleanSupplier stillWanted, Deadline deadline) throws IOException {
    return pools
        .side()
        .start(
            () -> {
              Optional<Found> found = find();
              if (found.isEmpty()) {
                return Reopening.NO_SCHEDULER;
              }
              Scheduler scheduler = open(found.get());
              if (!scheduler.wasClosedByAgent(deadline) || !stillWanted.getAsBoolean()) {
                return Reopening.LEFT_ALONE;
              }
              scheduler.reopen(deadline);
              return Reopening.REOPENED;
            })
        .get(deadline);
  }

  /** The scheduler in use, if any, and those of its commands that cannot be found. */
  public Optional<Map.Entry<SchedulerKind, List<String>>> inspect(Deadline deadline)
      throws IOException {
    return pools
        .side()
        .start(
            () ->
                find()
                    .map(
                        found ->
                            Map.entry(
                                found.kind(),
                                found.kind().commands().stream()
                                    .filter(name -> found.commands().find(name).isEmpty())
                                    .toList())))
        .get(deadline);
  }

  private Optional<Found> find() throws IOException {
    if (candidates.isEmpty()
        || identity.role().filter(role -> !role.equalsIgnoreCase("execute")).isPresent()) {
      return Optional.empty();
    }
    List<ProcessInfo> daemons = Processes.named(SchedulerKind::isDaemonsName);
    for (SchedulerKind kind : new TreeSet<>(candidates)) {
      Optional<ProcessInfo> daemon =
          daemons.stream()
              .filter(process -> process.uid() == 0)
              .filter(process -> SchedulerKind.plainName(process.command()).equals(kind.nodeDaemon))
              .findFirst();
      if (daemon.isPresent() || candidates.size() == 1) {
        return Optional.of(
            new Found(
                kind,
                Commands.locate(
                    kind, daemon.filter(found -> Processes.sharesOwnRoot(found.pid())), pools)));
      }
    }
    return Optional.empty();
  }

  private Scheduler open(Found found) throws IOException {
    String node = identity.nameIn(found.kind());
    // A pattern, a list or Slurm's ALL would close other nodes too.
    if (!node.matches("[A-Za-z0-9][A-Za-z0-9_.-]*") || node.equalsIgnoreCase("all")) {
      throw new IOException(Text.quote(node) + " is not the name of one node");
    }
    return switch (found.kind()) {
      case SLURM -> new Slurm(found.commands(), node);
      case OPENPBS -> new OpenPbs(found.commands(), node);
      case GRIDENGINE ->
          new GridEngine(found.commands(), node, lastingState.resolve("disabled-queues"));
    };
  }
}
