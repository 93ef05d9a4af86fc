package lustreguard.simulation;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.List;
import lustreguard.linux.Liveness;
import lustreguard.linux.Mount;
import lustreguard.linux.Signal;
import lustreguard.node.Role;
import lustreguard.record.EventRecord;
import lustreguard.record.FileSystemReport;
import lustreguard.record.Victim;
import lustreguard.state.Saver;
import lustreguard.time.Moment;
import lustreguard.time.NoticeTimes;

/** The promises, each checked against the model's truth as the agent is about to act. */
final class Promises {
  // How old an observation may be when it is acted on, with the slowest calls that trouble draws.
  private static final Duration STALE = Duration.ofSeconds(3);
  private static final Duration SLACK = Duration.ofMillis(50);

  private final World world;
  private final ModelAzure azure;
  private final Trouble trouble;
  private final Duration shortestGrace;
  private Moment firstAsked;
  final FlushPromises flush;
  final SavingPromises saving;
  final JobPromises jobs;

  /** Whether the agent has lost what it knew, by a restart with no saved state. */
  boolean hasForgotten;

  boolean hasRestarted;
  boolean hasStopped;
  ModelOtherProject otherProject;

  Promises(World world, ModelAzure azure, Trouble trouble, Duration shortestGrace) {
    this.world = world;
    this.azure = azure;
    this.trouble = trouble;
    this.shortestGrace = shortestGrace;
    saving = new SavingPromises(world, azure, this);
    jobs = new JobPromises(world, azure, this);
    flush = new FlushPromises(world, azure, trouble, () -> hasForgotten);
  }

  static void check(boolean holds, String promise) {
    Coverage.checked(promise);
    if (!holds) {
      throw new AssertionError(promise);
    }
  }

  void beforeApproval(String eventId) {
    check(world.isReleased(), "1: acknowledged while the file system was still in the kernel");
    check(
        azure.wasServedAsOursAlone(eventId),
        "1: acknowledged an event that is not this VM's eviction alone");
    Moment now = world.loop.now();
    boolean isTimeUp =
        (azure.mainIsPreempt || !eventId.equals("main"))
            ? !now.isBefore(azure.deadline)
            : isGraceOver(now);
    if (isCalm()) {
      check(
          isTimeUp || world.processes.stream().noneMatch(Promises::isRunningJob),
          "jobs: acknowledged while a job still ran");
    }
    jobs.beforeApproval();
  }

  private static boolean isRunningJob(ModelProcess process) {
    return process.job != null && process.liveness == Liveness.RUNNING;
  }

  void checkCheckpointIsOver(ModelProcess process) {
    saving.beforeSigterm(process);
    ModelJob job = process.job;
    if (job != null
        && job.warnedAt != null
        && job.script.liveness == Liveness.RUNNING
        && isCalm()) {
      Moment end = job.warnedAt.plus(ModelCluster.CHECKPOINT);
      check(
          !world.loop.now().isBefore(end)
              || azure.deadline.isBefore(end.plus(NoticeTimes.RESERVE).plus(Run.OTHER_GRACE)),
          "jobs: SIGTERM cut a warned job's checkpoint short");
    }
  }

  /** With no slow call, the scheduler's state does not change between a look and an order. */
  boolean mayActOnALook() {
    return !trouble.hasStruck();
  }

  boolean mayRepeatItself() {
    return hasForgotten || (trouble.hasStruck() && hasRestarted);
  }

  /** Whatever the jobs do, those that hold it are killed when the budget says. */
  void watchTheBudget(Duration warningAndGrace) {
    Moment now = world.loop.now();
    Moment reserve = azure.deadline.minus(NoticeTimes.RESERVE);
    Moment end =
        saving.isAuto
            ? reserve
            : now.plus(warningAndGrace).plus(jobs.waitForTheNodesEnd()).orEarlier(reserve);
    world.loop.after(
        now.until(end).plus(Saver.PATIENCE).plus(Duration.ofMillis(500)),
        () -> {
          if (isCalm() && !hasStopped) {
            check(
                world.processes.stream()
                    .noneMatch(
                        process ->
                            isRunningJob(process)
                                && process.holdsGuarded()
                                && process.firstFoundAt != null
                                && !now.isBefore(process.unreadableUntil)),
                "jobs: a job held the release past its budget");
          }
        });
  }

  void beforeSignal(ModelProcess process, Signal signal) {
    check(azure.noticed != null, "2: signalled with no eviction");
    Moment now = world.loop.now();
    boolean holds = (process.holdsGuarded() && !process.hidden) || heldWhenLastSeen(process);
    if (signal == Signal.SIGKILL) {
      saving.beforeKill(process);
    }
    if (signal == Signal.SIGTERM) {
      firstAsked = requireNonNullElse(firstAsked, now);
      check(holds || process.job != null, "2: SIGTERM to a process that holds nothing");
      jobs.beforeAgentsSigterm(process);
      checkCheckpointIsOver(process);
      check(process.role != Role.DAEMON, "2: SIGTERM to a daemon");
      // The kernel drops a signal to a process that has begun to exit.
      if (!mayRepeatItself() && process.liveness == Liveness.RUNNING) {
        check(
            process.askedAt == null || process.mayGetASecondSigterm || jobs.isOrderUnseen(process),
            "2: a second SIGTERM");
      }
      // It waits for no job whose time is up, nor for any if it could not be read until then.
      boolean isLate =
          isGraceOver(now)
              && (process.unreadableUntil.nanos() > 0
                  || world.processes.stream().noneMatch(saving::isOwedTime));
      if (isCalm()) {
        check(
            process.role != Role.FUSE_DAEMON || isLate || !isAnyJobSaving(),
            "2: ended a FUSE daemon before the jobs that it may serve");
      }
    } else if (holds) {
      if (isCalm()) {
        check(
            process.askedAt != null || !process.role.isJob() || process.parent != null,
            "2: killed a holder that was never asked");
      }
      if (isCalm()) {
        check(
            process.askedAt == null || isGraceOver(now),
            "2: killed a holder before its grace period was over");
      }
    } else {
      check(process.isSweepable(), "2: killed a system process on a guess");
      if (isCalm()) {
        check(
            !process.hidden || process.askedAt == null || isGraceOver(now),
            "2: swept a job before its grace period was over");
      }
      check(couldFreeIt(process), "2: killed a process in vain");
    }
  }

  /** If no search answers at the end of the grace period, the agent goes by the last that did. */
  private boolean heldWhenLastSeen(ModelProcess process) {
    return process.heldUntil != null && (trouble.hasStruck() || isRecent(process.heldUntil));
  }

  boolean isRecent(Moment moment) {
    return world.loop.now().isBefore(moment.plus(trouble.hasStruck() ? STALE : SLACK));
  }

  /** With no fault to make an observation old, or a restart to make the agent forget one. */
  boolean isCalm() {
    return !trouble.hasStruck() && !hasRestarted;
  }

  private boolean isGraceOver(Moment now) {
    return !now.plus(SLACK)
        .isBefore(
            azure.noticed.plus(shortestGrace).orEarlier(azure.deadline.minus(NoticeTimes.RESERVE)));
  }

  private boolean isAnyJobSaving() {
    return world.processes.stream()
        .anyMatch(
            job ->
                job.role.isJob()
                    && job.askedAt != null
                    && (job.job != null || (!job.hidden && job.holdsGuarded()))
                    && job.liveness == Liveness.RUNNING);
  }

  /** On a guess: something that no search finds holds it, and nothing that one does. */
  private boolean couldFreeIt(ModelProcess process) {
    if (world.superblocks.stream()
            .anyMatch(
                superblock ->
                    superblock.guarded && superblock.ended && isRecent(superblock.endedAt))
        || world.processes.stream()
            .anyMatch(other -> other.heldUntil != null && isRecent(other.heldUntil))) {
      return true;
    }
    List<ModelMount> attached =
        world.mounts.stream().filter(mount -> mount.attached && mount.keepsGuarded()).toList();
    if (!attached.isEmpty()) {
      return attached.stream().allMatch(mount -> mount.namespace != world.host)
          && (trouble.hasStruck()
              || attached.stream()
                  .anyMatch(mount -> mount.locked && mount.namespace == process.namespace));
    }
    // An overlay's file tells nothing once the overlay is detached, unless the agent saw it before.
    return world.processes.stream()
        .anyMatch(
            other ->
                other.holdsGuarded()
                    && (other.hidden || !other.holds.layers.isEmpty() || isAmbiguous()));
  }

  private boolean isAmbiguous() {
    return world.superblocks.stream()
        .anyMatch(superblock -> superblock.isLustre() && !superblock.guarded);
  }

  void beforeUnmount(ModelMount mount, boolean isPutBack) {
    check(azure.noticed != null, "2: unmounted with no eviction");
    saving.beforeUnmount();
    check(mount != world.host.root, "4: unmounted the root file system");
    check(
        isPutBack ? mount.superblock.dead : mount.keepsGuarded(),
        "4: unmounted another file system");
    if (isCalm()) {
      check(
          isGraceOver(world.loop.now()) || !isAnyJobSaving(),
          "2: unmounted under a job's checkpoint");
    }
    if (isCalm()) {
      check(
          isGraceOver(world.loop.now()) || !otherProject.hasWorkToDo(),
          "2: unmounted before another project's hook had ended");
    }
  }

  void beforeSeal(ModelMount below, String point) {
    check(azure.noticed != null, "2: sealed with no eviction");
    check(
        !below.superblock.source.startsWith(Mount.SEAL) || !below.point.equals(point),
        "4: sealed a mount point twice");
  }

  void beforeReport(EventRecord record) {
    flush.beforeReport(record, mayRepeatItself());
    check(
        !record.outcome().isGone() || world.isReleased(),
        "6: the record says gone of what is there");
    record.scheduler().jobs().forEach(jobs::beforeReport);
    for (FileSystemReport part : record.fileSystems()) {
      for (Victim victim : part.victims()) {
        ModelProcess process = world.processes.get(victim.pid() - 100);
        saving.beforeReport(victim, process, record.outcome().isGone());
        boolean wasSent =
            victim.signal().equals("scheduler")
                ? process.job.isOrdered()
                : process.signals.contains(Signal.valueOf(victim.signal()));
        check(wasSent, "6: the record names a signal that was not sent");
      }
    }
  }
}
