package lustreguard.simulation;

import java.time.Duration;
import java.util.Set;
import lustreguard.linux.Disposition;
import lustreguard.linux.Liveness;
import lustreguard.linux.Pause;
import lustreguard.linux.ProgramKind;
import lustreguard.record.SchedulerReport;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.Scheduler;
import lustreguard.scheduler.SchedulerKind;
import lustreguard.time.Moment;

/** Promise 8 for a scheduler's jobs: none fares worse than under its scheduler alone. */
final class JobPromises {
  private static final Duration EXIT_IS_SEEN_WITHIN = Duration.ofMillis(250);

  private final World world;
  private final ModelAzure azure;
  private final Promises promises;
  ModelCluster cluster;

  JobPromises(World world, ModelAzure azure, Promises promises) {
    this.world = world;
    this.azure = azure;
    this.promises = promises;
  }

  private boolean isInControl() {
    return promises.isCalm() && !promises.hasStopped && cluster.mayTrace;
  }

  /** With no pause, a job that may not be rerun first waits for the signal of the node's DOWN. */
  Duration waitForTheNodesEnd() {
    boolean waits =
        cluster != null
            && !cluster.mayTrace
            && cluster.jobs.stream().anyMatch(job -> !job.rerunnable);
    return waits ? Scheduler.LIMIT : Duration.ZERO;
  }

  void beforeWarning(ModelJob job) {
    Promises.check(
        azure.noticed != null && job.asksForWarning, "jobs: a warning that nobody asked for");
    if (!promises.mayRepeatItself()) {
      Promises.check(job.warnedAt == null, "jobs: a second warning");
    }
    if (promises.isCalm()) {
      Promises.check(job.script.askedAt == null, "jobs: a warning after the SIGTERM");
    }
  }

  void beforeAgentsSigterm(ModelProcess process) {
    if (process.job != null) {
      if (promises.isCalm()) {
        Promises.check(process.kind != ProgramKind.LAUNCHER, "8: SIGTERM to a launcher");
      }
      checkNoSaveBreaks(process, promises.isCalm());
    }
  }

  /**
   * Whether the scheduler has signalled it, and the agent may have had to stop waiting for word of
   * that. A second SIGTERM is then the lesser harm beside none.
   */
  boolean isOrderUnseen(ModelProcess process) {
    ModelJob job = process.job;
    if (job == null || !job.isOrdered()) {
      return false;
    }
    boolean isAnswerOnItsWay = promises.isRecent(job.orderedAt);
    if (promises.mayActOnALook()) {
      // With no pause, it waits for the node's DOWN, and that for the other jobs' saves.
      return isAnswerOnItsWay && !job.rerunnable && !cluster.mayTrace;
    }
    // OpenPBS does not answer a requeue, and the look that would show it may fail.
    return isAnswerOnItsWay || cluster.kind == SchedulerKind.OPENPBS;
  }

  void beforeSchedulersSigterm(ModelProcess process) {
    // A pause ends with the agent, and OpenPBS's signal can be kept back by none.
    boolean isAvoidable =
        isInControl()
            && !process.mayGetASecondSigterm
            && (cluster.kind == SchedulerKind.SLURM
                || promises.saving.isOwedTime(process.job.application));
    if (isAvoidable) {
      Promises.check(process.askedAt == null, "2: a second SIGTERM, by the scheduler");
    }
    checkNoSaveBreaks(process, isAvoidable);
    if (!process.mayGetASecondSigterm) {
      promises.checkCheckpointIsOver(process);
    }
  }

  private static void checkNoSaveBreaks(ModelProcess process, boolean isAvoidable) {
    ModelProcess application = process.job.application;
    boolean isNeeded = process.startedBy == application || process.kind == ProgramKind.LAUNCHER;
    if (isAvoidable) {
      Promises.check(
          !isNeeded
              || application.disposition != Disposition.HANDLED
              || application.hidesItsSave()
              || application.liveness != Liveness.RUNNING,
          "8: SIGTERM to a process that a save needs");
    }
  }

  void beforeSchedulersKill(ModelProcess process) {
    boolean mayYetSave = process.askedAt == null && process.disposition == Disposition.HANDLED;
    if (isInControl()) {
      Promises.check(
          process.mayGetASecondSigterm
              || azure.noticed == null
              || !(mayYetSave || promises.saving.isOwedTime(process)),
          "8: let the scheduler kill a job that was saving");
    }
  }

  /** An acknowledgement lets Azure take the VM at once. */
  void beforeApproval() {
    if (cluster != null
        && promises.isCalm()
        && cluster.wasAlwaysUp()
        && world.loop.now().isBefore(azure.deadline)) {
      Moment seenBy = world.loop.now().minus(EXIT_IS_SEEN_WITHIN);
      Promises.check(
          cluster.jobs.stream()
              .noneMatch(job -> job.state == Job.State.REQUEUEING && job.hadEndedBy(seenBy)),
          "8: acknowledged before a job was back in the queue");
    }
  }

  /** Once the event has been acknowledged and the controller is back. */
  void checkEachWasSeenOut(Set<Pause> paused) {
    // Only Slurm can requeue a job that it has seen exit.
    boolean canRequeue =
        cluster.requeues
            && (cluster.mayTrace || cluster.wasAlwaysUp() || cluster.kind == SchedulerKind.SLURM);
    for (ModelJob job : cluster.jobs) {
      if (canRequeue) {
        Promises.check(
            !job.rerunnable || job.requeues + (job.hasSuccessor ? 1 : 0) == 1,
            "jobs: its work is not queued exactly once");
      }
      if (canRequeue && (cluster.mayTrace || (cluster.wasAlwaysUp() && job.rerunnable))) {
        Promises.check(
            job.hasSuccessor
                || cluster.kind != SchedulerKind.SLURM
                || !(job.hasFreedItsDependant || job.hasLostItsDependant || job.isDependantPutOff),
            "jobs: a dependant no longer waits for it as it did");
      }
      Promises.check(
          job.isAlive() || paused.stream().noneMatch(it -> it.process().equals(job.supervisor())),
          "jobs: left the daemon of an ended job paused");
      ModelProcess application = job.application;
      if (cluster.mayTrace) {
        Promises.check(
            application.askedAt != null
                || job.warnedAt != null
                || application.mayGetASecondSigterm
                || application.disposition != Disposition.HANDLED,
            "jobs: a process that would have saved got no SIGTERM");
      }
    }
  }

  void beforeReport(SchedulerReport.Job recorded) {
    ModelJob job = cluster.jobOf(recorded.id());
    Promises.check(
        !recorded.requeued() || (job.requeues > 0 && job.state != Job.State.REQUEUEING),
        "6: the record says requeued, and the scheduler did not");
    Promises.check(
        recorded.successor().isEmpty() || job.hasSuccessor,
        "6: the record names no true successor");
  }
}
