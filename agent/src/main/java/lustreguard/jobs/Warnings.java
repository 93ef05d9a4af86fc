package lustreguard.jobs;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import lustreguard.linux.Disposition;
import lustreguard.linux.ProcessId;
import lustreguard.linux.SignalTarget;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.Scheduler;
import lustreguard.scheduler.Warning;
import lustreguard.state.SavedJob;
import lustreguard.text.Text;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import org.jspecify.annotations.Nullable;

/** Finds out which jobs have asked for a warning, and sends each its own once that is safe. */
final class Warnings {
  private static final Duration FOR_THE_SEARCH = Duration.ofSeconds(1);

  private record Search(List<NodeJob> jobs, Call<Map<String, String>> call) {}

  /** It gives the ids of the jobs that it has warned. */
  private record Remote(List<NodeJob> jobs, Call<Set<String>> call, boolean isSecondTry) {}

  private record Local(List<NodeJob> jobs, Call<Set<ProcessId>> call) {}

  private final Context context;
  private final Sigterms sigterms;
  private final Dependants dependants;
  private final WarningClocks clocks;
  private final Map<NodeJob, Call<JobActions.WarningReading>> readings = new HashMap<>();
  private final List<NodeJob> toSend = new ArrayList<>();
  private final List<Local> locals = new ArrayList<>();
  private final List<Remote> remotes = new ArrayList<>();
  private @Nullable Search search;
  private boolean hasSearched;

  /** A job that an earlier agent has warned goes on from there. */
  Warnings(Context context, Sigterms sigterms, Dependants dependants, Moment now) {
    this.context = context;
    this.sigterms = sigterms;
    this.dependants = dependants;
    clocks = new WarningClocks(context, now);
    for (NodeJob job : context.jobs().all()) {
      if (job.phase() == SavedJob.Phase.PREPARING) {
        job.enter(SavedJob.Phase.LISTED, now);
      } else if (job.phase() == SavedJob.Phase.WARNED) {
        job.scriptsSupervisor().ifPresent(job.heldExits::add);
        read(List.of(job));
      }
    }
  }

  void advance(Tick tick) {
    search(tick);
    for (NodeJob job : List.copyOf(readings.keySet())) {
      prepare(job, tick);
    }
    if (!toSend.isEmpty() && context.saver().isSettled(tick)) {
      send(tick);
    }
    locals.removeIf(sending -> accept(sending, tick));
    for (Remote sending : List.copyOf(remotes)) {
      accept(sending, tick);
    }
    clocks.advance(tick);
  }

  private void search(Tick tick) {
    if (search != null) {
      if (search.call().isSettled(tick, FOR_THE_SEARCH.plus(JobActions.READING_PATIENCE))) {
        accept(search.jobs(), search.call().value().orElse(Map.of()), tick);
        search = null;
      }
      return;
    }
    List<NodeJob> jobs = context.jobs().in(SavedJob.Phase.LISTED);
    boolean mayWarn =
        !hasSearched
            && context.node().scheduler().filter(it -> it.kind().hasWarnings()).isPresent()
            && !context.actions().options().checkpoint().length().isZero();
    hasSearched = true;
    if (!mayWarn || jobs.isEmpty()) {
      jobs.forEach(job -> job.enter(SavedJob.Phase.READING, tick.now()));
      return;
    }
    Scheduler scheduler = context.scheduler();
    List<Job> listed = jobs.stream().map(job -> job.listed).toList();
    List<JobStep> steps = jobs.stream().flatMap(job -> job.steps.stream()).toList();
    search =
        new Search(
            jobs,
            context
                .actions()
                .ask(FOR_THE_SEARCH, deadline -> scheduler.warningsOf(listed, steps, deadline)));
    search(tick);
  }

  private void accept(List<NodeJob> jobs, Map<String, String> asked, Tick tick) {
    long unread = jobs.stream().filter(job -> !asked.containsKey(job.id)).count();
    if (unread > 0) {
      context
          .log()
          .warn(
              "cannot tell whether "
                  + Text.count(unread, "job")
                  + " asked for a warning in the script: Slurm did not send it in time");
    }
    List<NodeJob> wanting = new ArrayList<>();
    for (NodeJob job : jobs) {
      job.warning = deliverable(asked.getOrDefault(job.id, ""), job);
      if (job.warning.isPresent()) {
        wanting.add(job);
        job.scriptsSupervisor().ifPresent(job.heldExits::add);
      }
      job.enter(
          job.warning.isPresent() ? SavedJob.Phase.PREPARING : SavedJob.Phase.READING, tick.now());
    }
    read(wanting);
  }

  private Optional<Warning> deliverable(String asked, NodeJob job) {
    if (asked.isEmpty()) {
      return Optional.empty();
    }
    Optional<Warning> warning = Warning.parse(asked);
    String start =
        "job " + job.listed.handle() + " gets no warning: " + Text.quote(Text.shorten(asked, 64));
    if (warning.isEmpty()) {
      context.log().warn(start + " is not [B:]SIGNAL, with a signal that a job can catch");
    } else if (isAllHere(job) && warning.get().targetsAmong(job.steps).isEmpty()) {
      context
          .log()
          .info(
              start
                  + (warning.get().batchOnly()
                      ? " is for its batch script, and none runs here"
                      : " is for its srun steps, and none runs here; B: would reach its script"));
      return Optional.empty();
    }
    return warning;
  }

  /** Whether no warning is to go to another node, or none can. */
  private boolean isAllHere(NodeJob job) {
    return job.listed.nodes() == 1 || !context.node().isClosed();
  }

  private static List<ProcessId> targetsOf(NodeJob job) {
    return job.warning.orElseThrow().targetsAmong(job.steps);
  }

  private static Map<Integer, List<ProcessId>> targetsBySignal(List<NodeJob> jobs) {
    Map<Integer, List<ProcessId>> targets = new HashMap<>();
    for (NodeJob job : jobs) {
      targets
          .computeIfAbsent(job.warning.orElseThrow().signal(), unused -> new ArrayList<>())
          .addAll(targetsOf(job));
    }
    return targets;
  }

  /** Before the signal, since a handler may hide itself once it runs. */
  private void read(List<NodeJob> jobs) {
    if (!jobs.isEmpty()) {
      List<ProcessId> all = jobs.stream().flatMap(job -> job.processes().stream()).toList();
      Call<JobActions.WarningReading> call =
          context.actions().readForWarning(targetsBySignal(jobs), all);
      jobs.forEach(job -> readings.put(job, call));
    }
  }

  private void prepare(NodeJob job, Tick tick) {
    Call<JobActions.WarningReading> reading = requireNonNull(readings.get(job));
    if (!reading.isSettled(tick, JobActions.READING_PATIENCE)
        || !context.pauses().areSettled(job.wantedPauses())) {
      return;
    }
    JobActions.WarningReading found = reading.value().orElse(JobActions.WarningReading.NONE);
    Map<ProcessId, SignalTarget> targets = found.onWarning();
    job.onSigtermBeforeWarning = found.onSigterm();
    if (job.phase() == SavedJob.Phase.WARNED) {
      readings.remove(job);
      clocks.start(job, targets, tick);
    } else if (!tick.now()
        .isBefore(
            context
                .budget()
                .warningEnd(tick.now(), context.actions().options().checkpoint().length()))) {
      skip(job, "there is no time for it", tick);
    } else if (wouldOnlyKill(job, targets)) {
      skip(job, "nothing in it catches " + job.warning.orElseThrow() + " now", tick);
    } else if (job.isExitHeld(context.pauses()) || dependants.arePutOff(job, tick)) {
      readings.remove(job);
      job.warnedAt = tick.now();
      job.noteFirstSignal(tick.wallTime());
      job.enter(SavedJob.Phase.WARNED, tick.now());
      clocks.prepare(job, targets);
      context.saver().changed();
      toSend.add(job);
    }
  }

  /** Its SIGTERM gives whatever it has started a better chance. */
  private boolean wouldOnlyKill(NodeJob job, Map<ProcessId, SignalTarget> targets) {
    return !job.warning.orElseThrow().isHarmless()
        && isSentFromHere(job)
        && targetsOf(job).stream()
            .map(targets::get)
            .allMatch(
                target ->
                    target != null
                        && (target.disposition() == Disposition.DEFAULT
                            || target.disposition() == Disposition.ENDED));
  }

  private boolean isSentFromHere(NodeJob job) {
    return isAllHere(job) || (job.warning.orElseThrow().batchOnly() && job.script().isPresent());
  }

  private void skip(NodeJob job, String why, Tick tick) {
    context.log().info("job " + job.listed.handle() + " gets no warning: " + why);
    readings.remove(job);
    job.warning = Optional.empty();
    job.enter(SavedJob.Phase.READING, tick.now());
  }

  private void send(Tick tick) {
    List<NodeJob> here = toSend.stream().filter(this::isSentFromHere).toList();
    toSend.removeAll(here);
    if (!here.isEmpty()) {
      locals.add(new Local(here, context.actions().warn(targetsBySignal(here))));
    }
    if (!toSend.isEmpty()) {
      sendThroughController(List.copyOf(toSend), false);
    }
    toSend.clear();
    tick.wakeAt(tick.now().plus(NodeDrain.PATIENCE));
  }

  private void sendThroughController(List<NodeJob> jobs, boolean isSecondTry) {
    Scheduler scheduler = context.scheduler();
    Map<Job, Warning> wanted =
        jobs.stream().collect(toMap(job -> job.listed, job -> job.warning.orElseThrow()));
    remotes.add(
        new Remote(
            jobs,
            context.actions().ask(deadline -> scheduler.warn(wanted, deadline)),
            isSecondTry));
  }

  private boolean accept(Local sending, Tick tick) {
    if (!sending.call().isSettled(tick, NodeDrain.PATIENCE)) {
      return false;
    }
    Set<ProcessId> reached = sending.call().value().orElse(Set.of());
    for (NodeJob job : sending.jobs()) {
      List<ProcessId> own = targetsOf(job).stream().filter(reached::contains).toList();
      sent(job, !own.isEmpty(), own, false, tick);
    }
    return true;
  }

  /** A request that timed out may still be carried out, so only a prompt failure is repeated. */
  private void accept(Remote sending, Tick tick) {
    if (!sending.call().isSettled(tick, NodeDrain.PATIENCE)) {
      return;
    }
    remotes.remove(sending);
    Set<String> warned = sending.call().value().orElse(Set.of());
    boolean mayRepeat =
        !sending.isSecondTry()
            && tick.now().isBefore(sending.call().started().plus(FOR_THE_SEARCH));
    List<NodeJob> again = new ArrayList<>();
    for (NodeJob job : sending.jobs()) {
      if (!warned.contains(job.id) && mayRepeat) {
        again.add(job);
      } else {
        sent(job, warned.contains(job.id), targetsOf(job), true, tick);
      }
    }
    if (!again.isEmpty()) {
      sendThroughController(again, true);
      tick.wakeAt(tick.now().plus(NodeDrain.PATIENCE));
    }
  }

  private void sent(
      NodeJob job, boolean isSent, List<ProcessId> here, boolean isSchedulers, Tick tick) {
    Warning warning = job.warning.orElseThrow();
    if (!isSent) {
      context.log().warn("could not send job " + job.listed.handle() + " its warning, " + warning);
      job.warning = Optional.empty();
      job.warnedAt = null;
      job.enter(SavedJob.Phase.READING, tick.now());
      return;
    }
    context.log().info("warned job " + job.listed.handle() + " with " + warning);
    job.warnedAt = tick.now();
    clocks.start(job, tick);
    if (warning.isSigterm()) {
      here.forEach(id -> sigterms.note(id, isSchedulers));
    }
  }
}
