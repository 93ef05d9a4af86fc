package lustreguard.jobs;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import lustreguard.journal.Log;
import lustreguard.linux.Disposition;
import lustreguard.linux.Pause;
import lustreguard.linux.Pipes;
import lustreguard.linux.ProcessId;
import lustreguard.linux.ProgramKind;
import lustreguard.linux.SignalTarget;
import lustreguard.state.Saver;
import lustreguard.text.Text;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;

/** Sends each process its one SIGTERM, when its {@link SigtermPlan} says. */
public final class Sigterms {
  private static final Duration PATIENCE = Duration.ofSeconds(1);
  // Time for a script's trap to pass its signal on.
  private static final Duration MERGING = Duration.ofMillis(500);

  /** A SIGTERM that was seen to go out. */
  public record Delivery(ProcessId process, boolean isSchedulers) {}

  /** Processes that may be saving together, and the groups of its savers that are watched. */
  private record Group(String job, List<SigtermPlan.Member> members, List<Object> watches) {}

  private record Reading(List<ProcessId> processes, Call<JobActions.Reading> call) {}

  private record SigtermBatch(List<ProcessId> processes, Call<Map<ProcessId, Boolean>> call) {}

  private final JobActions actions;
  private final SignalledProcesses signalled;
  private final Pauses pauses;
  private final Saver saver;
  private final Log log;
  private final GroupExitWatch<Object> savers;
  private final Set<ProcessId> requested = new HashSet<>();
  private final List<Reading> readings = new ArrayList<>();
  private final List<Group> waiting = new ArrayList<>();
  private final List<ProcessId> due = new ArrayList<>();
  private final List<SigtermBatch> batches = new ArrayList<>();
  private final List<Delivery> deliveries = new ArrayList<>();
  // Each is paused until its SIGTERM has gone out, and for this long afterwards.
  private final Map<ProcessId, Duration> paused = new HashMap<>();
  private final Map<ProcessId, Moment> pausedUntil = new HashMap<>();

  Sigterms(
      JobActions actions,
      SignalledProcesses signalled,
      Pauses pauses,
      Saver saver,
      Log log,
      Moment now) {
    this.actions = actions;
    this.signalled = signalled;
    this.pauses = pauses;
    this.saver = saver;
    this.log = log;
    savers = new GroupExitWatch<>(actions, signalled, now);
  }

  /** For holders that are in no job. Returns those that nobody had asked for yet. */
  public List<ProcessId> terminateHolders(List<ProcessId> holders) {
    List<ProcessId> fresh =
        holders.stream()
            .filter(
                id ->
                    signalled.of(id).sigterm == SignalledProcess.Sigterm.UNDECIDED
                        && requested.add(id))
            .toList();
    if (!fresh.isEmpty()) {
      // Read first, since a handler may hide itself once it runs.
      readings.add(new Reading(fresh, actions.readForSigterm(fresh)));
    }
    return fresh;
  }

  void terminateJob(String job, List<SigtermPlan.Member> members, Tick tick) {
    plan(new Group(job, members, new ArrayList<>()), tick);
  }

  /** One has gone out by another way: as a warning, or from the scheduler. */
  void note(ProcessId id, boolean isSchedulers) {
    SignalledProcess process = signalled.of(id);
    if (!process.sigterm.isSpent()) {
      process.sigterm =
          isSchedulers ? SignalledProcess.Sigterm.BY_SCHEDULER : SignalledProcess.Sigterm.SENT;
      deliveries.add(new Delivery(id, isSchedulers));
      saver.changed();
    }
  }

  /** Takes in what has come back, and sends nothing. */
  void collect(Tick tick) {
    batches.removeIf(batch -> batch.call().isDone() && accept(batch, tick.now()));
    pausedUntil.values().removeIf(tick::hasReached);
  }

  void advance(Tick tick) {
    for (Reading reading : List.copyOf(readings)) {
      if (reading.call().isSettled(tick, JobActions.READING_PATIENCE)) {
        readings.remove(reading);
        JobActions.Reading found = reading.call().value().orElse(JobActions.Reading.NONE);
        found.targets().forEach((id, target) -> signalled.read(id, target, true));
        plan(new Group("", membersOf(reading.processes(), found), new ArrayList<>()), tick);
      }
    }
    if (savers.advance(tick)) {
      for (Group group : List.copyOf(waiting)) {
        if (!group.watches().stream().allMatch(savers::isRunning)) {
          waiting.remove(group);
          group.watches().forEach(savers::remove);
          plan(new Group(group.job(), group.members(), new ArrayList<>()), tick);
        }
      }
    }
    if (!due.isEmpty() && saver.isSettled(tick) && pauses.areSettled(wantedPauses())) {
      due.forEach(id -> signalled.of(id).sigterm = SignalledProcess.Sigterm.SENDING);
      batches.add(new SigtermBatch(List.copyOf(due), actions.terminate(List.copyOf(due))));
      due.clear();
      tick.wakeAt(tick.now().plus(PATIENCE));
    }
  }

  private static List<SigtermPlan.Member> membersOf(List<ProcessId> ids, JobActions.Reading found) {
    return ids.stream().map(id -> member(id, found, false, true, true, false)).toList();
  }

  /** One that could not be read is sent the signal, and nothing else is concluded from it. */
  static SigtermPlan.Member member(
      ProcessId id,
      JobActions.Reading found,
      boolean isRank,
      boolean isReached,
      boolean isSheltered,
      boolean isNew) {
    SignalTarget unread = new SignalTarget(Disposition.IGNORED, 0, 0, ProgramKind.OTHER, false);
    return new SigtermPlan.Member(
        id,
        found.targets().getOrDefault(id, unread),
        found.pipes().getOrDefault(id, Pipes.NONE),
        isRank,
        isReached,
        isSheltered,
        isNew);
  }

  private void plan(Group group, Tick tick) {
    List<SigtermPlan.Member> alive =
        group.members().stream()
            .filter(
                member ->
                    !signalled.of(member.id()).hasEnded && !signalled.of(member.id()).wasKilled)
            .toList();
    SigtermPlan plan =
        new SigtermPlan(alive, !group.job().isEmpty(), id -> signalled.of(id).sigterm.isSpent());
    Map<SigtermPlan.Member, SigtermPlan.Choice> choices = new LinkedHashMap<>();
    for (SigtermPlan.Member member : alive) {
      SignalledProcess.Sigterm state = signalled.of(member.id()).sigterm;
      if (state == SignalledProcess.Sigterm.UNDECIDED
          || state == SignalledProcess.Sigterm.DEFERRED) {
        choices.put(member, plan.choose(member));
      }
    }
    choices.forEach((member, choice) -> carryOut(signalled.of(member.id()), choice, tick.now()));
    if (choices.containsValue(SigtermPlan.Choice.LATER)
        || choices.containsValue(SigtermPlan.Choice.LATER_PAUSED)) {
      awaitSavers(group, alive, tick);
    }
  }

  private void carryOut(SignalledProcess process, SigtermPlan.Choice choice, Moment now) {
    boolean wasDeferred = process.sigterm == SignalledProcess.Sigterm.DEFERRED;
    process.sigterm =
        switch (choice) {
          case NOW, NOW_PAUSED -> SignalledProcess.Sigterm.DUE;
          case LATER, LATER_PAUSED -> SignalledProcess.Sigterm.DEFERRED;
          case SERVES -> SignalledProcess.Sigterm.SERVES;
          case NEVER -> SignalledProcess.Sigterm.NEVER;
        };
    if (choice == SigtermPlan.Choice.NOW_PAUSED || choice == SigtermPlan.Choice.LATER_PAUSED) {
      paused.put(process.id, choice == SigtermPlan.Choice.NOW_PAUSED ? MERGING : Duration.ZERO);
    }
    if (process.sigterm == SignalledProcess.Sigterm.DUE) {
      due.add(process.id);
      process.askedAt = wasDeferred ? now : process.askedAt;
      // A holder was saved already, when its SIGTERM was requested.
      if (process.isOfAJob()) {
        saver.changed();
      }
    }
  }

  /** A trapping script may wait for the programs, and so cannot be waited for with them. */
  private void awaitSavers(Group group, List<SigtermPlan.Member> alive, Tick tick) {
    for (boolean arePrograms : List.of(true, false)) {
      List<ProcessId> some =
          alive.stream()
              .filter(member -> member.isSaver() && member.isSavingProgram() == arePrograms)
              .map(SigtermPlan.Member::id)
              .filter(id -> signalled.of(id).sigterm != SignalledProcess.Sigterm.DEFERRED)
              .toList();
      if (!some.isEmpty()) {
        Object key = new Object();
        group.watches().add(key);
        savers.add(key, some, tick);
      }
    }
    waiting.add(group);
  }

  private boolean accept(SigtermBatch batch, Moment now) {
    Map<ProcessId, Boolean> delivered = batch.call().value().orElse(Map.of());
    int ofJobs = 0;
    for (ProcessId id : batch.processes()) {
      SignalledProcess process = signalled.of(id);
      boolean isSent = delivered.getOrDefault(id, false);
      process.sigterm = isSent ? SignalledProcess.Sigterm.SENT : SignalledProcess.Sigterm.MISSED;
      if (isSent) {
        deliveries.add(new Delivery(id, false));
        ofJobs += process.isOfAJob() ? 1 : 0;
      } else if (!delivered.containsKey(id)) {
        log.warn("cannot send SIGTERM to pid " + id.pid());
      }
      Optional.ofNullable(paused.remove(id)).ifPresent(time -> pausedUntil.put(id, now.plus(time)));
    }
    if (ofJobs > 0) {
      log.info("sent SIGTERM to " + Text.count(ofJobs, "process") + " of the jobs");
    }
    return true;
  }

  Set<Pause> wantedPauses() {
    Set<Pause> wanted = new HashSet<>();
    for (Set<ProcessId> some : List.of(paused.keySet(), pausedUntil.keySet())) {
      some.stream()
          .filter(id -> signalled.of(id).isAwaited() && !signalled.of(id).isBeingKilled)
          .forEach(id -> wanted.add(new Pause(id, Pause.Threads.ALL)));
    }
    return wanted;
  }

  /** Whether all that is due has gone out, or has been waited for long enough. */
  public boolean areSettled(Tick tick) {
    boolean settled = due.isEmpty();
    for (Reading reading : readings) {
      tick.wakeAt(reading.call().started().plus(JobActions.READING_PATIENCE));
      settled = false;
    }
    for (SigtermBatch batch : batches) {
      settled &= batch.call().isSettled(tick, PATIENCE);
    }
    return settled;
  }

  /** It only grows. */
  public List<Delivery> deliveries() {
    return deliveries;
  }
}
