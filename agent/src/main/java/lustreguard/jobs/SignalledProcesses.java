package lustreguard.jobs;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import lustreguard.linux.Disposition;
import lustreguard.linux.ProcessId;
import lustreguard.linux.SignalTarget;
import lustreguard.record.SaveFate;
import lustreguard.state.Saver;
import lustreguard.time.Moment;

/**
 * Every process that a release signals, whichever file system or job it is for: what it does with
 * SIGTERM, and what has become of it.
 */
public final class SignalledProcesses {
  private final Saver saver;
  private final Map<ProcessId, SignalledProcess> processes = new LinkedHashMap<>();

  SignalledProcesses(Saver saver) {
    this.saver = saver;
  }

  public SignalledProcess of(ProcessId id) {
    return processes.computeIfAbsent(id, SignalledProcess::new);
  }

  public Optional<SignalledProcess> find(ProcessId id) {
    return Optional.ofNullable(processes.get(id));
  }

  Collection<SignalledProcess> all() {
    return processes.values();
  }

  void read(ProcessId id, SignalTarget target, boolean isBeforeSignal) {
    SignalledProcess process = of(id);
    boolean wasKnown = process.disposition == Disposition.HANDLED;
    process.read(target, isBeforeSignal);
    if (!wasKnown && process.disposition == Disposition.HANDLED && process.askedAt != null) {
      saver.changed();
    }
  }

  /** Its clock starts, unless it has. */
  public void startClock(ProcessId id, Moment now) {
    SignalledProcess process = of(id);
    process.askedAt = requireNonNullElse(process.askedAt, now);
  }

  /** An earlier agent has sent it SIGTERM, so how it ended is unknown unless it is still there. */
  public void inherit(ProcessId id) {
    SignalledProcess process = of(id);
    if (!process.sigterm.isSpent()) {
      process.sigterm = SignalledProcess.Sigterm.EARLIER;
      process.isUnwitnessed = true;
    }
  }

  /** The same for one that was seen to handle it, which it may no longer show. */
  public void inheritSaver(ProcessId id) {
    inherit(id);
    of(id).disposition = Disposition.HANDLED;
  }

  public void sawEnd(ProcessId id) {
    of(id).hasEnded = true;
  }

  /** For a successor. */
  public List<ProcessId> savers() {
    return all().stream()
        .filter(process -> process.isAwaited() && process.disposition == Disposition.HANDLED)
        .filter(process -> process.sigterm.isSpent())
        .map(process -> process.id)
        .toList();
  }

  /** By the scheduler's id, for each job whose end here has been seen. */
  Map<String, SaveFate> fatesOfJobs() {
    Map<String, List<Optional<SaveFate>>> byJob = new HashMap<>();
    for (SignalledProcess process : all()) {
      if (!process.job.isEmpty() && !process.isLauncher) {
        byJob.computeIfAbsent(process.job, unused -> new ArrayList<>()).add(process.fate());
      }
    }
    Map<String, SaveFate> fates = new HashMap<>();
    byJob.forEach(
        (job, own) -> {
          if (own.contains(Optional.of(SaveFate.CUT_SHORT))) {
            fates.put(job, SaveFate.CUT_SHORT);
          } else if (!own.contains(Optional.<SaveFate>empty())) {
            fates.put(
                job, own.contains(Optional.of(SaveFate.SAVED)) ? SaveFate.SAVED : SaveFate.ENDED);
          }
        });
    return fates;
  }
}
