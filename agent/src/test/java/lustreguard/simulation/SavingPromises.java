package lustreguard.simulation;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import lustreguard.linux.Disposition;
import lustreguard.linux.Liveness;
import lustreguard.linux.ProgramKind;
import lustreguard.record.SaveFate;
import lustreguard.record.Victim;
import lustreguard.time.GracePeriod;
import lustreguard.time.Moment;
import lustreguard.time.NoticeTimes;

/**
 * Promise 8: none that is saving is ended while the notice has time, and all others are on time.
 */
final class SavingPromises {
  private static final Duration SLACK = Duration.ofMillis(50);
  // A dead state-dir holds up each of a few steps.
  private static final Duration PROMPTLY = Duration.ofMillis(1500);

  private final World world;
  private final ModelAzure azure;
  private final Promises promises;
  boolean isAuto;

  SavingPromises(World world, ModelAzure azure, Promises promises) {
    this.world = world;
    this.azure = azure;
    this.promises = promises;
  }

  /** Whether the settings and the notice still give it time. */
  boolean isOwedTime(ModelProcess process) {
    Moment now = world.loop.now();
    return isAuto
        && process.isSaving()
        && !process.hidesItsSave()
        && now.plus(SLACK).isBefore(azure.deadline.minus(NoticeTimes.RESERVE))
        && (azure.mainIsPreempt || isWriting(process, now));
  }

  private boolean isWriting(ModelProcess saver, Moment now) {
    return world.processes.stream()
        .filter(process -> process == saver || process.parent == saver)
        .anyMatch(process -> now.isBefore(saver.askedAt.plus(process.writesFor)));
  }

  /** Whether the release may still be waiting for a save. */
  boolean mayBeWaiting() {
    return azure.noticed != null
        && world.loop.now().isBefore(azure.deadline.minus(NoticeTimes.RESERVE))
        && isAnyTakenForSaving();
  }

  boolean isAnyTakenForSaving() {
    return isAuto && world.processes.stream().anyMatch(this::mayBeTakenForSaving);
  }

  /** An agent may have died between noting a SIGTERM and sending it, or had no answer. */
  private boolean mayBeTakenForSaving(ModelProcess process) {
    return process.isSaving()
        || (process.job != null && (isInItsWarning(process.job) || mayStillBeSaving(process)))
        || ((promises.hasRestarted || process.missedItsSigterm)
            && process.disposition == Disposition.HANDLED
            && process.liveness == Liveness.RUNNING);
  }

  /**
   * A job that requeues itself on its warning gets a SIGTERM that the agent does not see. A
   * launcher stays for as long as its ranks on other nodes save.
   */
  private static boolean mayStillBeSaving(ModelProcess process) {
    return process.liveness == Liveness.RUNNING
        && ((process.job.warnedAt != null && process.mayGetASecondSigterm)
            || (process.kind == ProgramKind.LAUNCHER
                && process.job.script.disposition == Disposition.HANDLED));
  }

  private static boolean isInItsWarning(ModelJob job) {
    return job.warnedAt != null
        && job.processes.stream().allMatch(process -> process.askedAt == null)
        && job.script.liveness == Liveness.RUNNING;
  }

  void beforeKill(ModelProcess process) {
    ModelProcess saver = requireNonNullElse(process.parent, process);
    // Faults can hide a write, a handler that has reset itself, or the scheduler's SIGTERM.
    boolean isPlain =
        azure.mainIsPreempt
            && saver.dispositionInHandler == null
            && !saver.mayGetASecondSigterm
            && !promises.hasRestarted;
    if (promises.isCalm() || isPlain) {
      Promises.check(
          !isOwedTime(saver), "8: killed a process that was saving, while the notice had time");
    }
    if (promises.isCalm()) {
      Promises.check(
          process.job == null || !isInItsWarning(process.job), "8: killed a job in its warning");
    }
  }

  void beforeUnmount() {
    if (promises.isCalm()) {
      Promises.check(
          world.processes.stream()
              .noneMatch(
                  it -> it.role.isJob() && isOwedTime(it) && it.unreadableUntil.nanos() == 0),
          "8: unmounted under a save, while the notice had time");
    }
  }

  void beforeSigterm(ModelProcess process) {
    ModelJob job = process.job;
    if (isAuto
        && promises.isCalm()
        && job != null
        && isInItsWarning(job)
        && job.onWarning == Disposition.HANDLED) {
      Moment limit = azure.deadline.minus(NoticeTimes.RESERVE).minus(Duration.ofSeconds(3));
      Promises.check(
          !world.loop.now().plus(SLACK).isBefore(limit),
          "8: SIGTERM to a job that was saving on its warning");
    }
  }

  void afterSigterm(ModelProcess process) {
    Duration grace = azure.mainIsPreempt ? Run.PREEMPT_GRACE : Run.OTHER_GRACE;
    boolean isSilentSaver =
        !azure.mainIsPreempt
            && !isWriting(process, world.loop.now())
            && process.job == null
            && process.disposition == Disposition.HANDLED;
    if (!process.role.isJob()
        || !(process.disposition == Disposition.IGNORED || isSilentSaver || !isAuto)) {
      return;
    }
    world.loop.after(
        grace.plus(PROMPTLY),
        () -> {
          if (isInSight(process)) {
            Promises.check(
                (isAuto && isWriting(process, world.loop.now().minus(GracePeriod.LONGEST_PAUSE))),
                "8: a holder that was not saving outlasted its time");
          }
        });
  }

  private boolean isInSight(ModelProcess process) {
    return isUndisturbed()
        && process.liveness == Liveness.RUNNING
        && (process.job == null || process.job.script.disposition != Disposition.HANDLED)
        // The agent counts from the moment that it learns of such a job's SIGTERM.
        && !process.mayGetASecondSigterm
        && process.holdsGuarded()
        && process.firstFoundAt != null
        && process.unreadableUntil.nanos() == 0;
  }

  private boolean isUndisturbed() {
    return promises.isCalm() && !promises.hasStopped;
  }

  /** At the notice. */
  void watchEachJobsClock() {
    world.loop.after(
        PROMPTLY,
        () -> {
          if (isUndisturbed()) {
            Promises.check(
                world.processes.stream()
                    .filter(process -> process.job != null && isOwedItsSigterm(process.job))
                    .map(process -> process.job.application)
                    .allMatch(
                        process -> process.askedAt != null || process.liveness != Liveness.RUNNING),
                "8: another job's warning delayed a SIGTERM");
          }
        });
  }

  /** With no pause, only the node's DOWN can end a job that may not be rerun. */
  private boolean isOwedItsSigterm(ModelJob job) {
    return !job.asksForWarning && (job.rerunnable || promises.jobs.cluster.mayTrace);
  }

  /** Such a process may be what the trap is waiting for. */
  private static boolean isBelowATrap(ModelProcess process) {
    return process.job != null
        && process != process.job.script
        && process.job.script.disposition == Disposition.HANDLED;
  }

  void beforeReport(Victim victim, ModelProcess process, boolean isFinal) {
    boolean wasWarned = process.job != null && process.job.warnedAt != null;
    boolean handled = process.disposition == Disposition.HANDLED;
    if (victim.fate().equals(SaveFate.SAVED.label())) {
      Promises.check(
          process.liveness != Liveness.RUNNING
              && (!promises.isCalm() || ((handled || wasWarned) && !process.wasKilled)),
          "6: the record says saved of a process that did not");
    }
    // An interim record may have been made just before the kill, and then says nothing of it.
    if (promises.isCalm()
        && (isFinal || !victim.fate().isEmpty())
        && !wasWarned
        && process.parent == null
        && !isBelowATrap(process)
        && process.wasKilled
        && process.askedAt != null
        && !process.exitedAt.isBefore(process.askedAt)) {
      Promises.check(
          victim.wasCutShort() == handled, "6: the record mistakes whether a save was cut short");
    }
  }
}
