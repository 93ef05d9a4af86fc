package lustreguard.scheduler;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import lustreguard.journal.Log;
import lustreguard.linux.ProcessId;
import lustreguard.text.Text;
import lustreguard.time.Deadline;
import lustreguard.time.GracePeriod;
import lustreguard.work.Crew;
import org.jspecify.annotations.Nullable;

/** This node's real scheduler and its jobs. */
public final class NodeJobs implements JobControl {
  /** One thing to ask of a scheduler. */
  @FunctionalInterface
  private interface Request<T> {
    T make(Scheduler scheduler, Deadline deadline) throws IOException;
  }

  private final Schedulers schedulers;
  private final JobPolicy policy;
  private final Crew crew;
  private volatile @Nullable Scheduler inUse;
  private @Nullable StepDaemons daemons;

  public NodeJobs(Schedulers schedulers, JobPolicy policy, Crew crew) {
    this.schedulers = schedulers;
    this.policy = policy;
    this.crew = crew;
  }

  @Override
  public GracePeriod checkpointTime() {
    return policy.checkpoint();
  }

  @Override
  public Workload close(Interruption why, Log log) {
    if (!schedulers.hasCandidates()) {
      return Workload.NONE;
    }
    Deadline deadline = limit();
    AtomicReference<String> name = new AtomicReference<>("none");
    Workload listed;
    inUse = null;
    try {
      if (!lookForScheduler(name::set, deadline)) {
        return Workload.NONE;
      }
      listed = ask((scheduler, until) -> scheduler.close(why, until), deadline);
    } catch (IOException e) {
      listed = failed(Workload.listed(requireNonNull(name.get()), false, "", List.of()), e, log);
    }
    if (inUse == null) {
      return listed.at(Workload.Stage.OWED);
    }
    if (listed.stage() == Workload.Stage.HANDED_OVER) {
      describe(listed, log);
      return listed;
    }
    Workload found = withSteps(withJobs(listed, why, deadline.halfway().plus(why.spare())), log);
    return inUse instanceof Slurm slurm
            && !policy.checkpoint().length().isZero()
            && !found.jobs().isEmpty()
        ? slurm.warnings().find(found, limit().halfway(), log)
        : found;
  }

  private Workload withJobs(Workload workload, Interruption why, Deadline deadline) {
    try {
      return workload.closed()
          ? workload.withJobs(
              ask((scheduler, until) -> scheduler.listAndTell(why, until), deadline))
          : workload;
    } catch (IOException unlisted) {
      return workload;
    }
  }

  private boolean lookForScheduler(Consumer<String> named, Deadline deadline) throws IOException {
    inUse = crew.side().start(() -> schedulers.open(named)).get(deadline).orElse(null);
    return inUse != null;
  }

  private static Workload failed(Workload workload, IOException failure, Log log) {
    log.warn(
        "could not tell the scheduler ("
            + workload.scheduler()
            + "), so its jobs may fail instead of being requeued: "
            + Text.reason(failure));
    return workload.withNode(workload.closed(), Text.reason(failure));
  }

  /** With the processes as they are now, and those that it knew. */
  private Workload withSteps(Workload workload, Log log) {
    Map<List<Object>, JobStep> steps = new LinkedHashMap<>();
    workload.steps().forEach(step -> steps.put(keyOf(step), step.orphaned()));
    try {
      for (JobStep step : ask((scheduler, until) -> scheduler.steps(), limit())) {
        steps.merge(keyOf(step), step, (earlier, now) -> now.withThoseOf(earlier));
      }
    } catch (IOException e) {
      log.warn("cannot find the jobs' processes: " + Text.reason(e));
      return workload;
    }
    Workload found = workload.withSteps(List.copyOf(steps.values()));
    return inUse instanceof Slurm slurm ? slurm.withUnlistedJobs(found) : found;
  }

  private static List<Object> keyOf(JobStep step) {
    return List.of(step.daemon(), step.job());
  }

  @Override
  public Workload prepareWarning(Workload workload, Duration longest, Log log) {
    List<ListedJob> exposed = new ArrayList<>();
    for (ListedJob job : workload.warned()) {
      if (policy.requeue()
          && workload.scriptOf(job).filter(it -> daemons().holdBackExit(it, log)).isEmpty()) {
        exposed.add(job);
      }
    }
    if (exposed.isEmpty() || !workload.closed() || workload.stage() != Workload.Stage.LISTED) {
      return workload;
    }
    try {
      return workload.withDependants(
          ask(
              (scheduler, until) ->
                  ((Slurm) scheduler).dependants().putOff(exposed, longest, until),
              limit()));
    } catch (IOException e) {
      log.warn("jobs that depend on a warned job may start when it exits: " + Text.reason(e));
      return workload;
    }
  }

  @Override
  public Workload warn(Workload workload, Log log) {
    try {
      Deadline deadline = limit();
      return ask(
          (slurm, until) -> ((Slurm) slurm).warnings().send(workload, deadline, log),
          deadline.plus(Schedulers.LIMIT));
    } catch (IOException e) {
      log.warn("could not warn the jobs: " + Text.reason(e));
      return workload.withEachJob(job -> job.withWarning(""));
    }
  }

  @Override
  public Set<String> thoseEnded(List<ListedJob> jobs) {
    try {
      return ask(
          (scheduler, until) -> ((Slurm) scheduler).fates().thoseEnded(jobs, until), limit());
    } catch (IOException unknown) {
      return Set.of();
    }
  }

  /** Only Slurm warns, so only Slurm's jobs get here. */
  @Override
  public Workload handOverEarly(Workload listed, Set<String> ids, Log log) {
    Workload workload = withSteps(listed, log);
    List<ListedJob> jobs = workload.jobs().stream().filter(job -> ids.contains(job.id())).toList();
    Set<String> unreachable = shelter(workload, jobs, log);
    if (!policy.requeue()) {
      return workload.withEarly(ids);
    }
    // One with nothing here has no clock to start, and with --no-kill it outlives the node.
    List<ListedJob> here =
        jobs.stream().filter(job -> job.hasWarning() || !workload.stepsOf(job).isEmpty()).toList();
    Set<String> requeued = workload.closed() ? requeueAlone(here) : Set.of();
    List<String> early = new ArrayList<>();
    for (ListedJob job : jobs) {
      if (requeued.contains(job.id())) {
        log.info("told slurm: job " + job.handle() + " requeued");
        early.add(job.id());
      } else if (workload
          .scriptOf(job)
          .filter(it -> daemons().holdBackSignals(it, log))
          .isPresent()) {
        // The agent asks it. Slurm learns of its exit, and adds no SIGTERM, once the node is down.
        early.add(job.id());
      }
    }
    return workload
        .withEarly(early)
        .withEachJob(
            job ->
                requeued.contains(job.id())
                    ? job.withFate(ListedJob.Fate.REQUEUED, !unreachable.contains(job.id()))
                    : job);
  }

  private Set<String> requeueAlone(List<ListedJob> jobs) {
    // Without its count of restarts, a job that runs again elsewhere could not be told from this
    // run.
    List<ListedJob> known = jobs.stream().filter(job -> job.restarts() >= 0).toList();
    try {
      return known.isEmpty()
          ? Set.of()
          : ask((scheduler, until) -> ((Slurm) scheduler).fates().requeue(known, until), limit());
    } catch (IOException leftToTheNodesDown) {
      return Set.of();
    }
  }

  @Override
  public Workload handOver(Workload listed, Interruption why, Log log) {
    Deadline deadline = limit();
    boolean wasWarned = listed.stage() == Workload.Stage.WARNED;
    Workload workload = wasWarned ? withSteps(listed, log) : listed;
    // The others' daemons have been seen to, and may have been let go since.
    List<ListedJob> rest =
        workload.jobs().stream().filter(job -> !listed.early().contains(job.id())).toList();
    Set<String> unreachable = shelter(workload, rest, log);
    // A scheduler that has just let its time run out is not waited for again.
    if (workload.closed() || wasWarned) {
      try {
        Workload told =
            tell(workload, why, deadline)
                .withEachJob(
                    job -> unreachable.contains(job.id()) ? job.withFate(job.fate(), false) : job);
        describe(told, log);
        return told;
      } catch (IOException e) {
        workload = failed(workload, e, workload.closed() ? log : Log.SILENT);
      }
    }
    // Slurm must not learn of an exit first, nor add a SIGTERM if it acts on a request late.
    if (policy.requeue() && workload.scheduler().equals(Slurm.NAME)) {
      workload.steps().stream()
          .filter(step -> step.batch() && !listed.early().contains(step.job()))
          .forEach(script -> daemons().holdBackSignals(script, log));
    }
    return workload.at(Workload.Stage.OWED);
  }

  /**
   * Slurm kills all of a step once its tasks have exited, as a shell does on SIGTERM, so the
   * application would have no grace. Returns the jobs that Slurm's SIGTERM is kept from.
   */
  private Set<String> shelter(Workload workload, List<ListedJob> jobs, Log log) {
    Set<String> unreachable = new HashSet<>();
    for (ListedJob job : workload.scheduler().equals(Slurm.NAME) ? jobs : List.<ListedJob>of()) {
      for (JobStep step : workload.stepsOf(job)) {
        if (!Set.copyOf(step.tasks()).containsAll(step.processes())) {
          daemons().holdBackExit(step, log);
        }
        if (step.batch()
            && !workload.warnedWithSigterm(job).isEmpty()
            && daemons().holdBackSignals(step, log)) {
          unreachable.add(job.id());
        }
      }
    }
    return unreachable;
  }

  private Workload tell(Workload workload, Interruption why, Deadline deadline) throws IOException {
    return ask(
            (scheduler, until) -> {
              Workload closed =
                  workload.closed()
                      ? workload
                      : merge(
                          workload, withJobs(scheduler.close(why, until), why, until.halfway()));
              return closed.closed() && policy.requeue()
                  ? scheduler.requeue(closed, why, until)
                  : closed;
            },
            deadline)
        .at(Workload.Stage.HANDED_OVER);
  }

  /** The scheduler's own list, with what was found out without it. */
  private static Workload merge(Workload known, Workload listed) {
    Map<String, ListedJob> jobs = new LinkedHashMap<>();
    known.jobs().forEach(job -> jobs.put(job.id(), job));
    for (ListedJob job : listed.jobs()) {
      jobs.merge(job.id(), job, (earlier, now) -> now.withWarning(earlier.warning()));
    }
    return Workload.listed(
            listed.scheduler(), listed.closed(), listed.note(), List.copyOf(jobs.values()))
        .at(known.stage())
        .withSteps(known.steps())
        .withEarly(known.early());
  }

  @Override
  public Workload followUp(Workload workload, Interruption why, Log log) {
    try {
      if (inUse == null && !lookForScheduler(name -> {}, limit())) {
        return workload.at(Workload.Stage.HANDED_OVER).withEachJob(ListedJob::unanswered);
      }
      Workload later =
          workload.stage() == Workload.Stage.OWED
              ? tell(workload.withNode(workload.closed(), ""), why, limit())
              : ask((scheduler, until) -> scheduler.confirm(workload, why, until), limit());
      if (later.stage() != workload.stage() || !later.hasUnconfirmed()) {
        describe(later, log);
      }
      return later;
    } catch (IOException stillSilent) {
      return workload;
    }
  }

  private static void describe(Workload workload, Log log) {
    String note = workload.note().isEmpty() ? "" : "; " + workload.note();
    if (workload.closed()) {
      String jobs =
          workload.jobs().stream()
              .map(job -> "; job " + job.handle() + " " + job.fate().words)
              .collect(joining());
      log.info("told " + workload.scheduler() + ": the node is closed" + note + jobs);
    } else if (!note.isEmpty() && workload.stage() == Workload.Stage.HANDED_OVER) {
      log.info("left " + workload.scheduler() + " alone" + note);
    }
  }

  /** Reads what an eviction would, and runs no command. Returns whether there is a scheduler. */
  public boolean rehearse() throws IOException {
    if (!schedulers.hasCandidates() || !lookForScheduler(name -> {}, limit())) {
      return false;
    }
    Workload found = withSteps(Workload.NONE, Log.SILENT);
    if (inUse instanceof Slurm slurm) {
      slurm.warnings().find(found, limit(), Log.SILENT);
    }
    return true;
  }

  @Override
  public void letGo(Predicate<ProcessId> stepDaemons) {
    daemons().letGo(stepDaemons);
  }

  @Override
  public void keepClosed(Interruption why, Log log) {
    try {
      if (ask((scheduler, until) -> scheduler.keepClosed(why, until), limit())) {
        log.warn("the node had been opened, and is closed again");
      }
    } catch (IOException e) {
      // It is tried again in a moment, and the release does not depend on it.
    }
  }

  private synchronized StepDaemons daemons() {
    if (daemons == null) {
      daemons = new StepDaemons(crew.clock());
    }
    return daemons;
  }

  private Deadline limit() {
    return crew.clock().after(Schedulers.LIMIT);
  }

  /** Even finding the commands blocks if they live on a dead server. */
  private <T> T ask(Request<T> request, Deadline deadline) throws IOException {
    // A little sooner for the commands, so that the error can name the one that hung.
    Deadline sooner = deadline.minus(Duration.ofMillis(100));
    return crew.side().start(() -> request.make(scheduler(), sooner)).get(deadline);
  }

  /** A restarted agent has yet to look for it. */
  private Scheduler scheduler() throws IOException {
    Scheduler scheduler = inUse;
    if (scheduler == null) {
      scheduler = schedulers.open(name -> {}).orElseThrow(() -> new IOException("it has gone"));
      inUse = scheduler;
    }
    return scheduler;
  }
}
