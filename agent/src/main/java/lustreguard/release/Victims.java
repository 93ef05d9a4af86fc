package lustreguard.release;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import lustreguard.jobs.Jobs;
import lustreguard.jobs.SignalledProcess;
import lustreguard.jobs.Sigterms;
import lustreguard.journal.Log;
import lustreguard.linux.Liveness;
import lustreguard.linux.ProcessId;
import lustreguard.linux.ProcessInfo;
import lustreguard.linux.Signal;
import lustreguard.node.Holder;
import lustreguard.node.Role;
import lustreguard.record.Victim;
import lustreguard.state.Progress;
import lustreguard.state.Saver;
import lustreguard.time.Budget;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import org.jspecify.annotations.Nullable;

/** Has one file system's holders signalled, logs each, and remembers who got what. */
final class Victims {
  private static final String BY_SCHEDULER = "scheduler";

  private static final Duration PATIENCE = Duration.ofSeconds(1);

  private record KillBatch(List<Holder> holders, Call<Map<ProcessId, Boolean>> call) {}

  private final Actions actions;
  private final Jobs jobs;
  private final Budget budget;
  private final Saver saver;
  private final Sigterms sigterms;
  private final Log log;
  private final Map<ProcessId, Victim> victims = new LinkedHashMap<>();
  private final Set<ProcessId> asked = new LinkedHashSet<>();
  // Those of them whose SIGTERM has yet to be seen.
  private final Map<ProcessId, Holder> awaited = new HashMap<>();
  private final Map<ProcessId, Sigterms.Delivery> delivered = new HashMap<>();
  private final Set<ProcessId> askedForHere = new HashSet<>();
  private final Map<ProcessId, Moment> askedLateAt = new HashMap<>();
  private final Set<ProcessId> killed = new HashSet<>();
  private final Set<ProcessId> refused = new HashSet<>();
  private final Set<ProcessId> maybeAlive = new LinkedHashSet<>();
  private final List<KillBatch> batches = new ArrayList<>();
  private final Set<Call<?>> overdue = new HashSet<>();
  private boolean hasSavedAndTerminated;
  private boolean areSigtermsOut = true;

  Victims(
      Actions actions,
      Jobs jobs,
      Budget budget,
      Saver saver,
      Progress.Part earlier,
      Log log,
      Moment now) {
    this.actions = actions;
    this.jobs = jobs;
    this.budget = budget;
    this.saver = saver;
    sigterms = jobs.sigterms();
    this.log = log;
    for (Victim victim : earlier.victims()) {
      ProcessId id = new ProcessId(victim.pid(), victim.startTicks());
      victims.put(id, victim);
      maybeAlive.add(id);
      if (victim.wasKilled()) {
        killed.add(id);
      }
    }
    asked.addAll(earlier.signalled());
    for (ProcessId id : asked) {
      // A job's processes are saved with the job, and some may be waiting for their SIGTERM.
      if (!jobs.owns(id)) {
        jobs.signalled().inherit(id);
      }
      jobs.signalled().startClock(id, now);
    }
    killed.forEach(jobs.signalled()::sawEnd);
  }

  /** Each gets one SIGTERM in all, once that is saved: a successor must not send another. */
  void terminate(List<Holder> holders, Moment now) {
    List<ProcessId> inNoJob = new ArrayList<>();
    for (Holder holder : holders) {
      if (holder.role() != Role.OWN_CHILD && asked.add(holder.id())) {
        jobs.signalled().startClock(holder.id(), now);
        saver.changed();
        maybeAlive.add(holder.id());
        awaited.put(holder.id(), holder);
        Optional.ofNullable(delivered.get(holder.id())).ifPresent(this::noteSigterm);
        if (!jobs.owns(holder)) {
          inNoJob.add(holder.id());
        }
      }
    }
    askedForHere.addAll(sigterms.terminateHolders(inNoJob));
    areSigtermsOut &= inNoJob.isEmpty();
  }

  private void noteSigterm(Sigterms.Delivery delivery) {
    Holder holder = awaited.remove(delivery.process());
    if (holder == null) {
      return;
    }
    hasSavedAndTerminated |= askedForHere.contains(holder.id());
    if (delivery.isSchedulers()) {
      note(holder, BY_SCHEDULER, "the scheduler's own SIGTERM goes to ");
    } else {
      note(holder, Signal.SIGTERM.name(), "SIGTERM to ");
    }
  }

  /** Each gets a grace period of its own, which holds up nobody else. */
  void terminateLate(List<Holder> late, Moment now) {
    List<Holder> holders = jobs.thoseToTerminateNow(late);
    holders.stream()
        .filter(holder -> !asked.contains(holder.id()))
        .forEach(holder -> askedLateAt.put(holder.id(), now));
    terminate(holders, now);
  }

  /** Those that are neither within a grace period of their own, nor needed for a save. */
  List<Holder> due(List<Holder> holders, Moment now) {
    return holders.stream()
        .filter(holder -> hasHadItsGrace(holder.id(), now) && !jobs.saves().isSpared(holder.id()))
        .toList();
  }

  private boolean hasHadItsGrace(ProcessId id, Moment now) {
    Moment since = askedLateAt.get(id);
    // Even with no time left, the SIGTERM goes first.
    return since == null || (areSigtermsOut && !now.isBefore(budget.ownGraceEnd(since)));
  }

  void kill(List<Holder> holders) {
    List<Holder> fresh = holders.stream().filter(holder -> killed.add(holder.id())).toList();
    jobs.saves().willKill(fresh.stream().map(Holder::id).toList());
    if (!fresh.isEmpty()) {
      List<ProcessId> ids = fresh.stream().map(Holder::id).toList();
      batches.add(new KillBatch(fresh, actions.signal(ids, Signal.SIGKILL)));
    }
  }

  /** Returns whether a signal has just been delivered. */
  boolean advance(Tick tick) {
    areSigtermsOut = sigterms.areSettled(tick);
    for (KillBatch batch : batches) {
      // A SIGKILL that may never go out can safely be sent again.
      if (!batch.call().isDone()
          && batch.call().isSettled(tick, PATIENCE)
          && overdue.add(batch.call())) {
        batch.holders().forEach(holder -> killed.remove(holder.id()));
      }
    }
    return collect();
  }

  /** Notes the signals that have gone out, and sends no more. */
  boolean collect() {
    List<Sigterms.Delivery> deliveries = sigterms.deliveries();
    boolean any = delivered.size() < deliveries.size();
    for (Sigterms.Delivery delivery : deliveries.subList(delivered.size(), deliveries.size())) {
      delivered.put(delivery.process(), delivery);
      noteSigterm(delivery);
    }
    for (Iterator<KillBatch> all = batches.iterator(); all.hasNext(); ) {
      KillBatch batch = all.next();
      if (batch.call().isDone()) {
        all.remove();
        any = true;
        Map<ProcessId, Boolean> results = batch.call().value().orElse(Map.of());
        batch.holders().forEach(holder -> noteKill(holder, results.get(holder.id())));
      }
    }
    return any;
  }

  private void noteKill(Holder holder, @Nullable Boolean isDelivered) {
    jobs.signalled().of(holder.id()).sawKill(isDelivered);
    if (isDelivered == null) {
      killed.remove(holder.id());
      if (refused.add(holder.id())) {
        log.warn("cannot send SIGKILL to " + describe(holder));
      }
    } else if (isDelivered) {
      note(holder, Signal.SIGKILL.name(), "SIGKILL to ");
    }
  }

  private void note(Holder holder, String signal, String verb) {
    Victim victim = victimOf(holder, signal);
    victims.merge(holder.id(), victim, (earlier, later) -> earlier.wasKilled() ? earlier : later);
    saver.changed();
    maybeAlive.add(holder.id());
    log.info(verb + victim.describe());
  }

  /** Whether every signal has gone out, or has been waited for long enough. */
  boolean isSettled(Tick tick) {
    boolean settled = sigterms.areSettled(tick);
    for (KillBatch batch : batches) {
      settled &= batch.call().isSettled(tick, PATIENCE);
    }
    return settled;
  }

  static String describe(Holder holder) {
    return victimOf(holder, "").describe();
  }

  private static Victim victimOf(Holder holder, String signal) {
    ProcessInfo process = holder.process();
    return new Victim(
        process.pid(),
        process.id().startTicks(),
        process.uid(),
        holder.user(),
        process.command(),
        holder.holds(),
        signal);
  }

  /** Those that have not been seen to end. */
  List<ProcessId> maybeAlive() {
    return List.copyOf(maybeAlive);
  }

  /** Takes in a look that asked after some. Returns those that are on their way out. */
  List<ProcessId> stillExiting(List<ProcessId> askedAfter, Map<ProcessId, Liveness> lingering) {
    List<ProcessId> exiting = new ArrayList<>();
    for (ProcessId id : askedAfter) {
      Liveness liveness = lingering.get(id);
      if (liveness != Liveness.RUNNING && !killed.contains(id)) {
        jobs.signalled().sawEnd(id);
      }
      if (liveness == null) {
        maybeAlive.remove(id);
      } else if (liveness == Liveness.EXITING || killed.contains(id)) {
        // One that had SIGTERM, let go and lives on does not count.
        exiting.add(id);
      }
    }
    return exiting;
  }

  boolean wasKilled(ProcessId id) {
    return killed.contains(id);
  }

  boolean wasTerminated(ProcessId id) {
    return asked.contains(id);
  }

  boolean hasSavedAndTerminated() {
    return hasSavedAndTerminated;
  }

  List<ProcessId> asked() {
    return List.copyOf(asked);
  }

  List<Victim> all() {
    Map<ProcessId, Victim> signalled = new LinkedHashMap<>(victims);
    if (!actions.dryRun()) {
      signalled.replaceAll(
          (id, victim) ->
              jobs.signalled()
                  .find(id)
                  .flatMap(SignalledProcess::fate)
                  .map(victim::with)
                  .orElse(victim));
    }
    return List.copyOf(signalled.values());
  }
}
