package lustreguard.simulation;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import lustreguard.linux.Liveness;
import lustreguard.lustre.Parameter;
import lustreguard.node.Role;
import lustreguard.record.EventRecord;
import lustreguard.record.FileList;
import lustreguard.record.FileSystemReport;
import lustreguard.record.OpenFile;
import lustreguard.record.Outcome;
import lustreguard.time.Moment;
import lustreguard.time.NoticeTimes;

/** What the flush and the shield promise, checked against the model's truth. */
final class FlushPromises {
  private static final Duration SLACK = Duration.ofMillis(300);
  private static final Duration QUICK = Duration.ofSeconds(5);
  // The Date header has whole seconds.
  private static final Duration CLOCK_ERROR = Duration.ofSeconds(1);
  private static final Duration STALE = Duration.ofSeconds(3);

  private final World world;
  private final ModelAzure azure;
  private final Trouble trouble;
  private final BooleanSupplier hasForgotten;
  final boolean mayAbandon;
  final boolean hasShield;
  final boolean paces;

  FlushPromises(World world, ModelAzure azure, Trouble trouble, BooleanSupplier hasForgotten) {
    this.hasForgotten = hasForgotten;
    this.world = world;
    this.azure = azure;
    this.trouble = trouble;
    mayAbandon = world.random.nextInt(5) != 0;
    hasShield = world.random.nextInt(3) == 0;
    paces = world.writes.nextInt(5) != 0;
  }

  /** With no OST, it is the MDT's. */
  void beforeDrop(Superblock superblock, ModelOst ost) {
    Promises.check(superblock.guarded, "2: dropped the locks of a file system that is not guarded");
    // The agent's reading is a moment old, and a writer may have gone on since.
    Promises.check(
        ost == null
            || ost.dirty <= 8 << 20
            || superblock.dead
            || superblock.client.files.stream().anyMatch(file -> file.writer != null)
            || superblock.client.timeToWrite().compareTo(QUICK) < 0,
        "flush: dropped the locks over a backlog");
    if (azure.noticed == null) {
      Promises.check(hasShield, "2: dropped locks with no eviction and no shield");
      Promises.check(
          !world.loop.now().isBefore(new Moment(Duration.ofSeconds(30).toNanos()))
              && world.processes.stream().noneMatch(FlushPromises::isAtWork),
          "shield: dropped the locks of a node at work");
    }
  }

  private static boolean isAtWork(ModelProcess process) {
    return process.liveness == Liveness.RUNNING
        && (process.role == Role.SCHEDULED_JOB
            || (process.role.getsSigterm()
                && !process.hidden
                && process.holdsGuarded()
                && process.holds.layers.isEmpty()
                && process.holds.attached));
  }

  void beforeSync(Superblock client) {
    Promises.check(client.guarded, "2: synced a file system that is not guarded");
    Promises.check(azure.noticed != null || hasShield, "2: synced with no eviction and no shield");
  }

  void beforeWrite(ModelOst ost, Parameter parameter, long value) {
    Promises.check(
        value <= ost.site.get(parameter) || hasForgotten.getAsBoolean(),
        "9: raised the site's " + parameter);
    Promises.check(value > 0 || parameter == Parameter.ACTIVE, "7: set " + parameter + " to 0");
  }

  void beforeGivingUp(Superblock superblock) {
    Promises.check(mayAbandon && superblock.guarded, "flush: gave up data without leave");
    Moment now = world.loop.now();
    Duration slack = trouble.hasStruck() ? STALE : SLACK;
    Optional<Moment> deadline = azure.soonestListedSince(now.minus(slack));
    Promises.check(deadline.isPresent(), "flush: gave up data with no listed deadline");
    ModelClient client = superblock.client;
    // Two RPCs of each OST must end in time, at a rate that the agent may underestimate.
    Duration lastRpcs =
        Duration.ofMillis((long) (3000.0 * client.osts.size() * ModelOst.RPC / client.bandwidth));
    Promises.check(
        !now.plus(SLACK).isBefore(deadline.get().minus(NoticeTimes.GIVING_UP).minus(lastRpcs))
            || superblock.dead,
        "flush: gave up data early");
    // Once one OST has been given up the link has less to carry, but they were judged together.
    if (discarded() == 0) {
      Moment written = now.plus(client.timeToWrite()).plus(slack).plus(lastRpcs);
      Promises.check(
          azure.trueDeadline().stream()
              .allMatch(
                  end ->
                      end.minus(NoticeTimes.FLUSH_MARGIN).minus(CLOCK_ERROR).isBefore(written)
                          // It has been postponed since the last poll.
                          || deadline.get().plus(CLOCK_ERROR).isBefore(end)),
          "7: gave up data that could have been written in time");
    }
  }

  void beforeReport(EventRecord record, boolean mayHaveForgotten) {
    long discarded = discarded();
    long told = record.fileSystems().stream().mapToLong(FileSystemReport::abandonedBytes).sum();
    if (record.outcome().isGone() && !mayHaveForgotten) {
      Promises.check(told >= discarded, "6: the record hides data that was given up");
      Promises.check(
          discarded == 0 || record.outcome() == Outcome.UNCONFIRMED,
          "6: the record says released, and data was given up");
    }
  }

  /** Once the client has gone, the list has each file that lost a byte, or says that it may not. */
  void checkEachDamagedFileIsNamed(FileList list, boolean cannotBeWatched) {
    List<String> named = list.files().stream().map(OpenFile::path).toList();
    world.superblocks.stream()
        .filter(Superblock::isLustre)
        .flatMap(lustre -> lustre.client.files.stream())
        .filter(file -> file.lost > 0)
        .forEach(
            file ->
                Promises.check(
                    named.contains(ModelFile.DIRECTORY + "/" + file.name)
                        || ((trouble.hasStruck() || cannotBeWatched) && !list.gaps().isEmpty()),
                    "7: a file lost data, and is not named"));
  }

  /** For a node that stays, with no deadline near. Only the shield may still want anything. */
  void checkOnlyTheShieldsLimitsAreLeft() {
    for (ModelClient client : clients()) {
      Promises.check(client.statahead == 1, "statahead is left to hold up an unmount");
      for (ModelOst ost : client.osts) {
        Promises.check(ost.isActive(), "9: left an OST deactivated");
        Promises.check(hasShield || ost.parameters.equals(ost.site), "9: left " + ost.parameters);
      }
    }
  }

  /**
   * A fault can have it unmounted before it is synced. Scattered pages then wait for the kernel's
   * periodic writeback, which the model lacks.
   */
  boolean awaitsWriteback() {
    return trouble.hasStruck()
        && !mayAbandon
        && world.mounts.stream().noneMatch(mount -> mount.attached && mount.keepsGuarded())
        && clients().stream()
            .flatMap(client -> client.osts.stream())
            .anyMatch(ost -> ost.isScattered && ost.dirty > 0 && !ost.isSending());
  }

  boolean isDeactivating() {
    return clients().stream()
        .flatMap(client -> client.osts.stream())
        .anyMatch(ost -> ost.isAwaitedBy("deactivation"));
  }

  /** For an agent that has stopped. */
  void checkAllIsPutBack() {
    for (ModelClient client : clients()) {
      Promises.check(
          client.hasSitesStatahead() && client.changed().isEmpty(), "9: left " + client.changed());
    }
  }

  /** The guarded ones that are still there. */
  List<ModelClient> clients() {
    return world.superblocks.stream()
        .filter(found -> found.isLustre() && found.guarded && !found.ended)
        .map(found -> found.client)
        .toList();
  }

  long discarded() {
    return world.superblocks.stream()
        .filter(Superblock::isLustre)
        .flatMap(lustre -> lustre.client.osts.stream())
        .mapToLong(ost -> ost.discarded)
        .sum();
  }
}
