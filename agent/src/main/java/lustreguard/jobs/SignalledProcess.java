package lustreguard.jobs;

import java.util.Optional;
import lustreguard.linux.Disposition;
import lustreguard.linux.ProcessId;
import lustreguard.linux.ProgramKind;
import lustreguard.linux.SignalTarget;
import lustreguard.record.SaveFate;
import lustreguard.time.Moment;
import org.jspecify.annotations.Nullable;

/** What is known of one process that is warned, sent SIGTERM or killed. */
public final class SignalledProcess {
  /** Where its one SIGTERM stands. */
  enum Sigterm {
    UNDECIDED,
    /** It would merely die, and waits until those that are saving have ended. */
    DEFERRED,
    /** It gets none, and ends with those that it serves: a launcher, or a pipe's reader. */
    SERVES,
    /** It gets none, and nobody waits for it. */
    NEVER,
    /** It goes out once that has been saved. */
    DUE,
    SENDING,
    SENT,
    BY_SCHEDULER,
    /** An earlier agent may have sent it. */
    EARLIER,
    /** It ended first, or the signal was refused. */
    MISSED;

    /** Whether it has had one, may have, or is about to. */
    boolean isSpent() {
      return compareTo(DUE) >= 0;
    }
  }

  final ProcessId id;

  /** The scheduler's id for its job, or "". */
  String job = "";

  int session;
  Sigterm sigterm = Sigterm.UNDECIDED;

  /** When its time to save began. */
  @Nullable Moment askedAt;

  /** What it does with SIGTERM, as read just before the signal if that could be done. */
  @Nullable Disposition disposition;

  boolean handledWarning;

  /** It is no part of the job's own work: a launcher, or the scheduler's. */
  boolean isLauncher;

  /** How it ended cannot be told, as when an earlier agent asked it and this one never saw it. */
  boolean isUnwitnessed;

  boolean hasEnded;
  boolean wasKilled;

  /** Somebody else's SIGKILL ended it, or a fault. */
  boolean hasCrashed;

  /** SIGKILL is on its way to it. Its end may be seen before the signal's result is. */
  boolean isBeingKilled;

  /** It was killed while a process that it serves was saving. */
  boolean wasHelping;

  SignalledProcess(ProcessId id) {
    this.id = id;
  }

  public ProcessId id() {
    return id;
  }

  public boolean isOfAJob() {
    return !job.isEmpty();
  }

  /** Its time has begun, and it is still there as far as is known. */
  boolean isAwaited() {
    return askedAt != null && !hasEnded && !wasKilled;
  }

  /** One that has outlived the signal and cannot be read gets the benefit of the doubt. */
  boolean isSaving() {
    return isAwaited()
        && switch (sigterm) {
          case DEFERRED, NEVER -> false;
          case SERVES -> true;
          default -> disposition == null || disposition == Disposition.HANDLED;
        };
  }

  /** Those that save together: only one of a job's ranks may be writing. */
  String group() {
    return job.isEmpty() ? "session " + session : "job " + job;
  }

  /** Takes in a reading. After the signal, a handler may have changed what it shows. */
  void read(SignalTarget target, boolean isBeforeSignal) {
    if (target.disposition() == Disposition.ENDED) {
      hasEnded = true;
      disposition = isBeforeSignal && !sigterm.isSpent() ? Disposition.ENDED : disposition;
      return;
    }
    isUnwitnessed = false;
    isLauncher |= target.kind() == ProgramKind.LAUNCHER;
    session = target.session();
    if (disposition == null
        || (isBeforeSignal && !sigterm.isSpent())
        || (disposition == Disposition.DEFAULT && target.disposition() == Disposition.HANDLED)) {
      disposition = target.disposition();
    }
  }

  /**
   * What came of the agent's SIGKILL: true if it got it, false if it had ended, null if refused.
   */
  public void sawKill(@Nullable Boolean delivered) {
    wasKilled |= isBeingKilled && Boolean.TRUE.equals(delivered);
    hasEnded |= Boolean.FALSE.equals(delivered);
    isBeingKilled = false;
  }

  /** Empty unless its end has been seen. */
  public Optional<SaveFate> fate() {
    boolean hadSigterm = sigterm.isSpent() && sigterm != Sigterm.MISSED;
    boolean handled = hadSigterm && disposition == Disposition.HANDLED && !isLauncher;
    if (wasKilled || (hasCrashed && !isBeingKilled)) {
      boolean wasAtWork = handled || handledWarning || (sigterm == Sigterm.SERVES && !isLauncher);
      return Optional.of(wasAtWork || wasHelping ? SaveFate.CUT_SHORT : SaveFate.ENDED);
    }
    if (!hasEnded || isUnwitnessed || isBeingKilled) {
      return Optional.empty();
    }
    if (handledWarning && hadSigterm && disposition == Disposition.DEFAULT) {
      return Optional.of(SaveFate.CUT_SHORT);
    }
    return Optional.of(handled || handledWarning ? SaveFate.SAVED : SaveFate.ENDED);
  }
}
