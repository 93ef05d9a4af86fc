package lustreguard.release;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import lustreguard.linux.Disposition;
import lustreguard.linux.ProcessId;
import lustreguard.linux.Signal;
import lustreguard.linux.SignalTarget;
import lustreguard.record.SaveFate;
import lustreguard.state.Saver;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;

/**
 * Every process that a release signals, whichever file system or job it is for: what it does with
 * SIGTERM, and what has become of it.
 */
final class SignalledProcesses {
  private static final Duration PATIENCE = Duration.ofMillis(500);

  private final Actions actions;
  private final Saver saver;
  private final Map<ProcessId, SignalledProcess> processes = new LinkedHashMap<>();
  private final List<Call<Map<ProcessId, SignalTarget>>> readings = new ArrayList<>();

  SignalledProcesses(Actions actions, Saver saver) {
    this.actions = actions;
    this.saver = saver;
  }

  SignalledProcess of(ProcessId id) {
    return processes.computeIfAbsent(id, SignalledProcess::new);
  }

  Optional<SignalledProcess> find(ProcessId id) {
    return Optional.ofNullable(processes.get(id));
  }

  Collection<SignalledProcess> all() {
    return processes.values();
  }

  /** Begins to read those that are about to get SIGTERM. A handler may hide itself once it runs. */
  void readBeforeSigterm(Collection<ProcessId> ids) {
    List<ProcessId> unasked = ids.stream().filter(id -> of(id).askedAt == null).toList();
    if (!unasked.isEmpty()) {
      readings.add(actions.readSignalTargets(unasked, Signal.SIGTERM.number));
    }
  }

  /** Whether those readings are in, or have been waited for long enough. */
  boolean areRead(Tick tick) {
    boolean settled = true;
    for (Iterator<Call<Map<ProcessId, SignalTarget>>> all = readings.iterator(); all.hasNext(); ) {
      Call<Map<ProcessId, SignalTarget>> reading = all.next();
      if (reading.isDone()) {
        all.remove();
        boolean wasWaitedFor = tick.now().isBefore(reading.started().plus(PATIENCE));
        reading.value().orElse(Map.of()).forEach((id, target) -> read(id, target, wasWaitedFor));
      } else {
        settled &= reading.isSettled(tick, PATIENCE);
      }
    }
    return settled;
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
  SignalledProcess asked(ProcessId id, Moment now) {
    SignalledProcess process = of(id);
    process.askedAt = requireNonNullElse(process.askedAt, now);
    return process;
  }

  /** An earlier process has asked it, so how it ended is unknown unless it is still there. */
  SignalledProcess inherit(ProcessId id) {
    SignalledProcess process = of(id);
    process.isUnwitnessed |= process.askedAt == null;
    return process;
  }

  void sawEnd(ProcessId id) {
    of(id).hasEnded = true;
  }

  /** For a successor. */
  List<ProcessId> savers() {
    return all().stream()
        .filter(process -> process.isAwaited() && process.disposition == Disposition.HANDLED)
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
