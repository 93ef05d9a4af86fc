package lustreguard.release;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import lustreguard.inventory.FileSystem;
import lustreguard.inventory.FileSystemScanner;
import lustreguard.inventory.HolderScan;
import lustreguard.jobs.Jobs;
import lustreguard.journal.Log;
import lustreguard.journal.Outage;
import lustreguard.linux.OtherNamespaces;
import lustreguard.linux.ProcessId;
import lustreguard.node.Holder;
import lustreguard.node.Role;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.Probe;
import org.jspecify.annotations.Nullable;

/** Takes one file system's looks at the node, one after another. */
final class HolderScanner {
  private static final Duration RETRY = Duration.ofMillis(50);
  // Containers come and go, and their mounts' ids and devices go to the next.
  private static final Duration NAMESPACES_KEEP = Duration.ofSeconds(2);

  /**
   * A scan, which shows the node as it was at some time after it was begun.
   *
   * @param exiting the victims and holders that are on their way out
   * @param neverRead the pids that no look has been able to read
   * @param lateHolders those that were there from the start, but could not be read before. Any
   *     other that turns up later may be a checkpoint's own helper.
   */
  record Scan(
      HolderScan scan,
      List<ProcessId> exiting,
      Set<Integer> neverRead,
      List<Holder> lateHolders,
      Moment begun,
      Moment ended) {
    List<Holder> running(Predicate<Role> wanted) {
      return scan.holders().running(wanted);
    }
  }

  private final Actions actions;
  private final Jobs jobs;
  private final Victims victims;
  private final Outage outage;
  private final Probe<HolderScan> probe = new Probe<>();
  private final Map<Call<HolderScan>, List<ProcessId>> askedAfter = new HashMap<>();
  private final Set<ProcessId> late = new HashSet<>();
  private Optional<OtherNamespaces> others;
  private Moment othersReadAt;
  private @Nullable Moment firstEnded;
  private @Nullable Scan latest;
  private @Nullable Moment retryAt;

  /** Takes the other namespaces' mounts, if they have just been read. */
  HolderScanner(
      Actions actions,
      Jobs jobs,
      Victims victims,
      Optional<OtherNamespaces> others,
      Log log,
      Moment now) {
    this.actions = actions;
    this.jobs = jobs;
    this.victims = victims;
    this.others = others;
    othersReadAt = now;
    outage =
        new Outage(log, "the release met an error, and will keep trying", "the release goes on");
  }

  /**
   * One that was begun at that moment or later. Until there is one, it is being taken.
   *
   * @param everywhere false to go by the other namespaces as they were read a moment ago
   */
  Optional<Scan> since(Moment moment, FileSystem fileSystem, boolean everywhere, Tick tick) {
    probe.take().ifPresent(call -> accept(call, tick.now()));
    if (latest != null && !latest.begun().isBefore(moment)) {
      return Optional.of(latest);
    }
    if (tick.hasReached(moment) && (retryAt == null || tick.hasReached(retryAt))) {
      boolean areOthersOld = !tick.now().isBefore(othersReadAt.plus(NAMESPACES_KEEP));
      probe.ask(tick, () -> begin(fileSystem, everywhere || areOthersOld));
    }
    return Optional.empty();
  }

  private Call<HolderScan> begin(FileSystem fileSystem, boolean everywhere) {
    List<ProcessId> alive = victims.maybeAlive();
    Call<HolderScan> call =
        actions.look(
            new FileSystemScanner.Request(
                fileSystem,
                others.filter(read -> !everywhere && read.unread().isEmpty()),
                latest().map(Scan::scan),
                alive,
                jobs.areSlurms()));
    askedAfter.put(call, alive);
    return call;
  }

  private void accept(Call<HolderScan> call, Moment now) {
    List<ProcessId> alive = requireNonNull(askedAfter.remove(call));
    call.problem().ifPresentOrElse(outage::down, outage::up);
    retryAt = call.problem().isPresent() ? now.plus(RETRY) : null;
    if (call.value().isPresent()) {
      HolderScan scan = call.value().get();
      Set<ProcessId> exiting = new LinkedHashSet<>(victims.stillExiting(alive, scan.lingering()));
      for (Holder holder : scan.holders().found()) {
        if (holder.process().exiting()) {
          exiting.add(holder.id());
        }
      }
      Optional<OtherNamespaces> read = Optional.of(scan.graph().tables().others());
      othersReadAt = read.equals(others) ? othersReadAt : now;
      others = read;
      firstEnded = requireNonNullElse(firstEnded, now);
      Set<Integer> unreadBefore = latest == null ? scan.holders().unread() : latest.neverRead();
      // A look may be too old for whoever takes it, so each passes on those of the last.
      List<Holder> asked = scan.holders().running(Role::getsSigterm);
      asked.stream()
          .filter(holder -> unreadBefore.contains(holder.process().pid()))
          .forEach(holder -> late.add(holder.id()));
      latest =
          new Scan(
              scan,
              List.copyOf(exiting),
              unreadBefore.stream().filter(scan.holders().unread()::contains).collect(toSet()),
              asked.stream().filter(holder -> late.contains(holder.id())).toList(),
              call.started(),
              now);
    }
  }

  /** Since when those that were never read have been tried. There must have been a look. */
  Moment firstEnded() {
    return requireNonNull(firstEnded);
  }

  Optional<Scan> latest() {
    return Optional.ofNullable(latest);
  }

  Optional<String> problem() {
    return outage.problem();
  }
}
