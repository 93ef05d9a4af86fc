package lustreguard.jobs;

import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import lustreguard.linux.Disposition;
import lustreguard.linux.Pause;
import lustreguard.linux.ProcessId;
import lustreguard.linux.SignalTarget;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.Warning;
import lustreguard.state.SavedJob;
import lustreguard.time.Moment;
import org.jspecify.annotations.Nullable;

/** One job on this node, and how far the release has got with it. */
final class NodeJob {
  final String id;

  /** As it was first listed. */
  Job listed;

  /** As it was last seen, if the scheduler still had it. */
  Optional<Job> latest;

  /** When the request that showed {@link #latest} began. Null if that no longer counts. */
  @Nullable Moment seenAt;

  List<JobStep> steps = List.of();
  private SavedJob.Phase phase = SavedJob.Phase.LISTED;
  private Moment phaseBegan;
  Optional<Warning> warning = Optional.empty();
  @Nullable Moment warnedAt;

  /** It may have other jobs' processes too. */
  Map<ProcessId, SignalTarget> onSigtermBeforeWarning = Map.of();

  /** Set if it was signalled while the scheduler still took it for running. */
  @Nullable Instant firstSignalAt;

  /** Its processes as they were before that. */
  Set<ProcessId> beforeFirstSignal = Set.of();

  SavedJob.Requeue requeue = SavedJob.Requeue.NOT_DUE;
  Moment requeueDueAt;
  String successor = "";
  boolean isOwnerTold;

  /** The scheduler has taken it off the node, and so has sent whatever signal it sends. */
  boolean isSignalledByScheduler;

  /** The supervisors that are not to see their tasks exit. */
  final Set<ProcessId> heldExits = new HashSet<>();

  /** Those that are not to pass on the scheduler's SIGTERM either. */
  final Set<ProcessId> heldSignals = new HashSet<>();

  /** When its processes were seen to have ended. */
  @Nullable Moment endedAt;

  NodeJob(Job listed, Moment now) {
    id = listed.id();
    this.listed = listed;
    latest = Optional.of(listed);
    phaseBegan = now;
    requeueDueAt = now;
  }

  NodeJob(SavedJob saved, Moment now) {
    this(saved.listed(), now);
    steps = saved.steps();
    phase = saved.phase();
    warning = Warning.parse(saved.warning());
    warnedAt = Optional.ofNullable(saved.warnedNanos()).map(Moment::new).orElse(null);
    firstSignalAt = saved.firstSignalAt();
    beforeFirstSignal = Set.copyOf(processes());
    requeue = saved.requeue();
    successor = saved.successor();
    isOwnerTold = saved.told();
  }

  SavedJob saved(List<ProcessId> hadSigterm) {
    return new SavedJob(
        listed,
        steps,
        phase,
        sentWarning(),
        warnedAt == null ? null : warnedAt.nanos(),
        firstSignalAt,
        hadSigterm,
        requeue,
        successor,
        isOwnerTold);
  }

  String sentWarning() {
    return warning.filter(it -> warnedAt != null).map(Warning::toString).orElse("");
  }

  SavedJob.Phase phase() {
    return phase;
  }

  Moment phaseBegan() {
    return phaseBegan;
  }

  void enter(SavedJob.Phase next, Moment now) {
    phase = next;
    phaseBegan = now;
  }

  boolean isListed() {
    return listed.state() != Job.State.UNKNOWN;
  }

  /** As the scheduler last showed it. */
  Job facts() {
    return latest.orElse(listed);
  }

  List<ProcessId> processes() {
    return steps.stream().flatMap(step -> step.processes().stream()).distinct().toList();
  }

  Optional<JobStep> script() {
    return steps.stream().filter(step -> step.kind() == JobStep.Kind.SCRIPT).findFirst();
  }

  /** The process whose pause keeps the scheduler from taking the job for finished. */
  Optional<ProcessId> scriptsSupervisor() {
    return script().map(JobStep::supervisor);
  }

  boolean isExitHeld(Pauses pauses) {
    return scriptsSupervisor()
        .filter(it -> pauses.isInForce(new Pause(it, Pause.Threads.MAIN)))
        .isPresent();
  }

  Set<Pause> wantedPauses() {
    Set<Pause> wanted = new HashSet<>();
    heldExits.forEach(it -> wanted.add(new Pause(it, Pause.Threads.MAIN)));
    heldSignals.forEach(it -> wanted.add(new Pause(it, Pause.Threads.ALL_BUT_MAIN)));
    return wanted;
  }

  /**
   * A process that had a handler before the warning, and ignores SIGTERM now, is shielding its
   * save. Its handler may be running, if the job has requeued itself.
   */
  JobActions.Reading withHiddenHandlers(JobActions.Reading reading) {
    Map<ProcessId, SignalTarget> targets = new HashMap<>();
    for (ProcessId id : processes()) {
      SignalTarget now = reading.targets().get(id);
      SignalTarget before = onSigtermBeforeWarning.get(id);
      if (now != null) {
        boolean isHidden =
            before != null
                && before.disposition() == Disposition.HANDLED
                && now.disposition() == Disposition.IGNORED;
        targets.put(id, isHidden ? now.with(Disposition.HANDLED) : now);
      }
    }
    return new JobActions.Reading(targets, reading.pipes());
  }

  void noteFirstSignal(Instant now) {
    if (firstSignalAt == null) {
      firstSignalAt = now;
      beforeFirstSignal = Set.copyOf(processes());
    }
  }

  void makeRequeueDue(Moment now) {
    if (requeue == SavedJob.Requeue.NOT_DUE) {
      requeue = SavedJob.Requeue.DUE;
      requeueDueAt = now;
    }
  }

  /** Whether the scheduler has yet to say what it has done with an order that is due. */
  boolean awaitsScheduler() {
    return requeue == SavedJob.Requeue.DUE || requeue == SavedJob.Requeue.ACCEPTED;
  }

  /** Whether it has come back to the queue since it was listed. */
  boolean isRequeuedAccordingTo(Job now) {
    if (now.state() == Job.State.QUEUED) {
      return true;
    }
    // One that the listing of this node lacked, and that runs, has started again elsewhere.
    return listed.runs() < 0
        ? !isListed() && now.state() == Job.State.RUNNING && now.runs() > 0
        : now.runs() > listed.runs();
  }
}
