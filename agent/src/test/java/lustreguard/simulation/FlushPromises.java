package lustreguard.simulation;

import java.time.Duration;
import java.util.Optional;
import lustreguard.flush.Flush;
import lustreguard.kernel.Role;
import lustreguard.linux.Liveness;
import lustreguard.record.EventRecord;
import lustreguard.record.FileSystemReport;
import lustreguard.record.Outcome;
import lustreguard.time.Moment;

/** What the flush and the shield promise, checked against the model's truth. */
final class FlushPromises {
  private static final Duration SLACK = Duration.ofMillis(300);
  private static final Duration STALE = Duration.ofSeconds(3);

  private final World world;
  private final ModelAzure azure;
  private final Trouble trouble;
  final boolean mayAbandon;
  final boolean hasShield;

  FlushPromises(World world, ModelAzure azure, Trouble trouble) {
    this.world = world;
    this.azure = azure;
    this.trouble = trouble;
    mayAbandon = world.random.nextInt(5) != 0;
    hasShield = world.random.nextInt(3) == 0;
  }

  void beforeDrop(Superblock client, boolean isOst) {
    Promises.check(client.guarded, "2: dropped the locks of a file system that is not guarded");
    Promises.check(
        !isOst || client.ost.unwritten() <= 8 << 20, "flush: dropped the locks over a backlog");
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
            || (process.role.isAsked()
                && !process.hidden
                && process.holdsGuarded()
                && process.holds.layers.isEmpty()
                && process.holds.attached));
  }

  void beforeSync(Superblock client) {
    Promises.check(client.guarded, "2: synced a file system that is not guarded");
    Promises.check(azure.noticed != null || hasShield, "2: synced with no eviction and no shield");
  }

  void beforeGivingUp(Superblock client) {
    Promises.check(mayAbandon && client.guarded, "flush: gave up data without leave");
    Moment now = world.loop.now();
    Duration slack = trouble.hasStruck() ? STALE : SLACK;
    Optional<Moment> deadline = azure.soonestListedSince(now.minus(slack));
    Promises.check(deadline.isPresent(), "flush: gave up data with no listed deadline");
    Promises.check(
        !now.plus(SLACK).isBefore(deadline.get().minus(Flush.GIVING_UP)),
        "flush: gave up data early");
    Promises.check(
        deadline.get().minus(Flush.MARGIN).isBefore(now.plus(client.ost.timeToWrite()).plus(slack)),
        "flush: gave up data that could have been written in time");
  }

  void beforeReport(EventRecord record, boolean hasForgotten) {
    long discarded = discarded();
    long told = record.fileSystems().stream().mapToLong(FileSystemReport::abandonedBytes).sum();
    if (record.outcome().isGone() && !hasForgotten) {
      Promises.check(told >= discarded, "6: the record hides data that was given up");
      Promises.check(
          discarded == 0 || record.outcome() == Outcome.UNCONFIRMED,
          "6: the record says released, and data was given up");
    }
  }

  long discarded() {
    return world.superblocks.stream()
        .filter(Superblock::isLustre)
        .mapToLong(client -> client.ost.discarded)
        .sum();
  }
}
