package lustreguard.release;

import java.util.Optional;
import lustreguard.linux.Disposition;
import lustreguard.linux.ProcessId;
import lustreguard.linux.SignalTarget;
import lustreguard.record.SaveFate;
import lustreguard.time.Moment;
import org.jspecify.annotations.Nullable;

/** What is known of one process that is warned, asked or killed. */
final class SignalledProcess {
  final ProcessId id;

  /** The scheduler's id for its job, or "". */
  String job = "";

  int session;
  @Nullable Moment askedAt;

  /** What it does with SIGTERM, as read just before the signal if that could be done. */
  @Nullable Disposition disposition;

  boolean handledWarning;

  /** It is sent no signal, and lasts as long as the ranks that it has started. */
  boolean isLauncher;

  /** An earlier agent asked it, and this one has not seen it alive. */
  boolean isUnwitnessed;

  boolean hasEnded;
  boolean wasKilled;

  /** SIGKILL is on its way to it. Its end may be seen before the signal's result is. */
  boolean isBeingKilled;

  /** It was killed while a process that it serves was saving. */
  boolean wasHelping;

  SignalledProcess(ProcessId id) {
    this.id = id;
  }

  /** It has been asked, and is still there as far as is known. */
  boolean isAwaited() {
    return askedAt != null && !hasEnded && !wasKilled;
  }

  /** One that has outlived the signal and cannot be read gets the benefit of the doubt. */
  boolean isSaving() {
    return isAwaited() && (disposition == null || disposition == Disposition.HANDLED);
  }

  /** Those that save together: only one of a job's ranks may be writing. */
  String group() {
    return job.isEmpty() ? "session " + session : "job " + job;
  }

  /** Takes in a reading. After the signal, a handler may have changed what it shows. */
  void read(SignalTarget target, boolean isBeforeSignal) {
    if (target.disposition() == Disposition.ENDED) {
      hasEnded = true;
      disposition = isBeforeSignal ? Disposition.ENDED : disposition;
      return;
    }
    isUnwitnessed = false;
    session = target.session();
    // A warning may have been the one SIGTERM.
    if (disposition == null
        || (isBeforeSignal && !(handledWarning && disposition == Disposition.HANDLED))
        || (disposition == Disposition.DEFAULT && target.disposition() == Disposition.HANDLED)) {
      disposition = target.disposition();
    }
  }

  /** Empty unless its end has been seen. */
  Optional<SaveFate> fate() {
    boolean handled = disposition == Disposition.HANDLED && !isLauncher;
    if (wasKilled) {
      return Optional.of(
          handled || handledWarning || wasHelping ? SaveFate.CUT_SHORT : SaveFate.ENDED);
    }
    if (!hasEnded || isUnwitnessed || isBeingKilled) {
      return Optional.empty();
    }
    if (handledWarning && disposition == Disposition.DEFAULT) {
      return Optional.of(SaveFate.CUT_SHORT);
    }
    return Optional.of(handled || handledWarning ? SaveFate.SAVED : SaveFate.ENDED);
  }
}
