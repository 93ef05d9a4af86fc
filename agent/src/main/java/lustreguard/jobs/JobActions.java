package lustreguard.jobs;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import lustreguard.linux.Disposition;
import lustreguard.linux.Liveness;
import lustreguard.linux.Pause;
import lustreguard.linux.Pipes;
import lustreguard.linux.ProcessId;
import lustreguard.linux.RelatedProcess;
import lustreguard.linux.Signal;
import lustreguard.linux.SignalTarget;
import lustreguard.node.Kernel;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.Scheduler;
import lustreguard.scheduler.SchedulerKind;
import lustreguard.text.Text;
import lustreguard.time.Clock;
import lustreguard.time.Deadline;
import lustreguard.work.Call;
import lustreguard.work.Calls;

/** Everything that {@link Jobs} can ask for. Each method only starts a call. */
public record JobActions(Calls calls, Kernel kernel, JobOptions options, Clock clock) {
  /** How long a signal waits for a reading of its processes from /proc. */
  static final Duration READING_PATIENCE = Duration.ofMillis(500);

  /** One request to the scheduler. */
  @FunctionalInterface
  interface Request<T> {
    T make(Deadline deadline) throws IOException;
  }

  /**
   * What came of looking for the scheduler.
   *
   * @param kind known even if it cannot be used
   */
  record Found(
      Optional<SchedulerKind> kind,
      Optional<Scheduler> scheduler,
      boolean canHoldSignals,
      String problem) {}

  /** The jobs' processes, and what /proc says of the jobs that were not known. */
  record Steps(List<JobStep> steps, List<Job> unlisted) {}

  /** What some processes would do with SIGTERM. Pipes matter only if one of them would save. */
  record Reading(Map<ProcessId, SignalTarget> targets, Map<ProcessId, Pipes> pipes) {
    static final Reading NONE = new Reading(Map.of(), Map.of());
  }

  /** What some jobs' processes would do with their warning, and with SIGTERM. */
  record WarningReading(
      Map<ProcessId, SignalTarget> onWarning, Map<ProcessId, SignalTarget> onSigterm) {
    static final WarningReading NONE = new WarningReading(Map.of(), Map.of());
  }

  /** Each group's processes from the first that still runs, and those before it that crashed. */
  record Exits<K>(Map<K, List<ProcessId>> running, Set<ProcessId> crashed) {}

  Call<Found> findScheduler() {
    return calls.start(
        Calls.Lane.SIDE,
        () -> {
          List<SchedulerKind> named = new ArrayList<>();
          try {
            Optional<Scheduler> found = options.schedulers().open(named::add);
            return new Found(
                found.map(Scheduler::kind),
                found,
                found.filter(Scheduler::canHoldSignals).isPresent(),
                "");
          } catch (IOException e) {
            return new Found(named.stream().findFirst(), Optional.empty(), false, Text.reason(e));
          }
        });
  }

  <T> Call<T> ask(Request<T> request) {
    return ask(Scheduler.LIMIT, request);
  }

  <T> Call<T> ask(Duration limit, Request<T> request) {
    return calls.start(Calls.Lane.SIDE, () -> request.make(clock.after(limit)));
  }

  Call<Steps> findSteps(Scheduler scheduler, Set<String> known) {
    return calls.start(
        Calls.Lane.SIDE,
        () -> {
          List<JobStep> steps = scheduler.steps();
          List<JobStep> others =
              steps.stream().filter(step -> !known.contains(step.job())).toList();
          return new Steps(steps, others.isEmpty() ? List.of() : scheduler.describe(others));
        });
  }

  Call<Reading> readForSigterm(List<ProcessId> processes) {
    return calls.start(
        Calls.Lane.RELEASE,
        () -> {
          Map<ProcessId, SignalTarget> targets =
              kernel.signalTargets(processes, Signal.SIGTERM.number);
          Map<Boolean, Long> counts =
              targets.values().stream()
                  .filter(target -> target.disposition() != Disposition.ENDED)
                  .collect(
                      Collectors.partitioningBy(
                          target -> target.disposition() == Disposition.HANDLED,
                          Collectors.counting()));
          return new Reading(
              targets, counts.containsValue(0L) ? Map.of() : kernel.pipes(processes));
        });
  }

  /** Takes those to warn, by the number of the signal, and all of their jobs' processes. */
  Call<WarningReading> readForWarning(Map<Integer, List<ProcessId>> warned, List<ProcessId> all) {
    return calls.start(
        Calls.Lane.RELEASE,
        () -> {
          Map<ProcessId, SignalTarget> targets = new HashMap<>();
          warned.forEach((signal, ids) -> targets.putAll(kernel.signalTargets(ids, signal)));
          return new WarningReading(targets, kernel.signalTargets(all, Signal.SIGTERM.number));
        });
  }

  /** By the number of the signal. Gives those that it reached. */
  Call<Set<ProcessId>> warn(Map<Integer, List<ProcessId>> processes) {
    return calls.start(
        Calls.Lane.RELEASE,
        () -> {
          Set<ProcessId> reached = new HashSet<>();
          processes.forEach((signal, ids) -> reached.addAll(kernel.warn(ids, signal)));
          return reached;
        });
  }

  Call<Map<ProcessId, Boolean>> terminate(List<ProcessId> processes) {
    return calls.start(Calls.Lane.RELEASE, () -> kernel.signal(processes, Signal.SIGTERM));
  }

  Call<Map<Pause, String>> pauseOnly(Set<Pause> wanted) {
    return calls.start(Calls.Lane.RELEASE, () -> kernel.pauseOnly(wanted));
  }

  <K> Call<Exits<K>> findExits(Map<K, List<ProcessId>> groups) {
    Map<K, List<ProcessId>> left = new HashMap<>(groups);
    return calls.start(
        Calls.Lane.SIDE,
        () -> {
          Set<ProcessId> crashed = new HashSet<>();
          left.replaceAll((group, processes) -> fromFirstRunning(processes, crashed));
          return new Exits<>(left, crashed);
        });
  }

  private List<ProcessId> fromFirstRunning(List<ProcessId> processes, Set<ProcessId> crashed) {
    int first = 0;
    for (;
        first < processes.size() && kernel.liveness(processes.get(first)) != Liveness.RUNNING;
        first++) {
      if (kernel.hasCrashed(processes.get(first))) {
        crashed.add(processes.get(first));
      }
    }
    return List.copyOf(processes.subList(first, processes.size()));
  }

  Call<SaveWatch.Survey> surveySavers(
      Set<ProcessId> awaited, Set<Integer> sessions, List<ProcessId> undecided) {
    return calls.start(
        Calls.Lane.SIDE,
        () -> {
          List<RelatedProcess> relatives = kernel.relatives(awaited, sessions);
          Set<ProcessId> ended = new HashSet<>(awaited);
          relatives.forEach(relative -> ended.remove(relative.id()));
          ended.removeIf(id -> kernel.liveness(id) == Liveness.RUNNING);
          return new SaveWatch.Survey(
              relatives, ended, kernel.signalTargets(undecided, Signal.SIGTERM.number));
        });
  }
}
