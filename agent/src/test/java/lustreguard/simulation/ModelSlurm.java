package lustreguard.simulation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import lustreguard.journal.Log;
import lustreguard.kernel.Role;
import lustreguard.linux.Liveness;
import lustreguard.linux.ProcessId;
import lustreguard.scheduler.Interruption;
import lustreguard.scheduler.JobControl;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.ListedJob;
import lustreguard.scheduler.Workload;
import lustreguard.time.GracePeriod;
import lustreguard.time.Moment;

/** Slurm and its jobs, behind the calls that a release makes. It checks what jobs are promised. */
final class ModelSlurm implements JobControl {
  static final Duration CHECKPOINT = Duration.ofSeconds(2);
  private static final Duration TIME_LIMIT = Duration.ofSeconds(18);
  private static final long USER = 20001;

  private final World world;
  private final ModelKernel kernel;
  private final Trouble trouble;
  private final Promises promises;
  private final List<ModelJob> jobs = new ArrayList<>();
  private final boolean tracksByGroup;
  private final boolean requeues;
  private final Duration downFor;
  private final GracePeriod checkpoint;
  private Moment downUntil = new Moment(0);

  ModelSlurm(
      World world, ModelKernel kernel, Trouble trouble, Promises promises, ModelSavers savers) {
    checkpoint = savers.period(CHECKPOINT, GracePeriod.AUTO_WARNING);
    this.world = world;
    this.kernel = kernel;
    this.trouble = trouble;
    this.promises = promises;
    SplittableRandom random = world.random.split();
    tracksByGroup = random.nextBoolean();
    requeues = random.nextInt(8) > 0;
    downFor = Duration.ofNanos(random.nextInt(6) == 0 ? random.nextLong(10_000_000_000L) : 0);
    List<ModelProcess> applications = new ArrayList<>(world.processes);
    applications.removeIf(process -> process.role != Role.SCHEDULED_JOB);
    for (int i = random.nextInt(3); i > 0; i--) {
      ModelProcess savesElsewhere = spawn();
      savesElsewhere.checkpoint =
          random.nextInt(6) == 0 ? null : Duration.ofMillis(random.nextInt(6000));
      applications.add(savesElsewhere);
    }
    applications.forEach(application -> draw(application, random));
    world.onExit = this::noticeExit;
  }

  /** As the events begin. */
  void startTheClock() {
    downUntil = world.loop.now().plus(downFor);
    world.loop.after(TIME_LIMIT, () -> jobs.forEach(job -> job.processes.forEach(world::exit)));
  }

  private ModelProcess spawn() {
    ModelProcess process = world.spawn(USER, world.host);
    process.role = Role.SCHEDULED_JOB;
    return process;
  }

  private void draw(ModelProcess application, SplittableRandom random) {
    ModelJob job =
        new ModelJob(
            jobs.size() + 1,
            random.nextBoolean() ? List.of(application) : List.of(spawn(), application));
    job.requeueable = random.nextInt(5) > 0;
    job.asksForWarning = random.nextInt(3) == 0;
    job.afterWarning = random.nextInt(3) == 0 ? null : Duration.ofMillis(random.nextInt(2500));
    jobs.add(job);
    world.history.note(() -> "job " + job.id + " has " + ids(job.processes));
  }

  private static List<ProcessId> ids(List<ModelProcess> processes) {
    return processes.stream().map(process -> process.id).toList();
  }

  private boolean isUp() {
    return !world.loop.now().isBefore(downUntil);
  }

  private ModelJob jobOf(String id) {
    return jobs.get(Integer.parseInt(id) - 1);
  }

  private List<ModelProcess> reached(ModelJob job) {
    return tracksByGroup ? List.of(job.script) : job.processes;
  }

  @Override
  public GracePeriod checkpointTime() {
    return checkpoint;
  }

  @Override
  public Workload close(Interruption why, Log log) {
    trouble.hang("close the node");
    List<ListedJob> listed = new ArrayList<>();
    List<JobStep> steps = new ArrayList<>();
    for (ModelJob job : jobs) {
      if (job.isAlive()) {
        listed.add(
            ListedJob.of(job.id, "user", "job", "")
                .withWarning(job.asksForWarning ? "B:USR1" : ""));
        steps.add(
            new JobStep(
                job.id,
                true,
                job.daemon(),
                List.of(job.script.id),
                ids(job.processes),
                ids(reached(job)),
                List.of()));
      }
    }
    return Workload.listed("slurm", isUp(), "", listed).withSteps(steps);
  }

  @Override
  public Workload prepareWarning(Workload workload, Duration longest, Log log) {
    trouble.hang("prepare the warning");
    workload.warned().forEach(job -> jobOf(job.id()).exitIsHeldBack = requeues);
    return workload;
  }

  @Override
  public Workload warn(Workload workload, Log log) {
    trouble.hang("warn the jobs");
    for (ListedJob listed : workload.warned()) {
      ModelJob job = jobOf(listed.id());
      world.history.note(() -> "job " + job.id + " is warned");
      promises.beforeWarning(job);
      job.warnedAt = world.loop.now();
      if (job.afterWarning != null) {
        world.loop.after(job.afterWarning, () -> world.exit(job.script));
      }
    }
    return workload;
  }

  @Override
  public Workload handOverEarly(Workload workload, Set<String> ids, Log log) {
    trouble.hang("requeue some jobs");
    return workload
        .withEarly(ids)
        .withEachJob(listed -> ids.contains(listed.id()) ? requeueAlone(listed) : listed);
  }

  private ListedJob requeueAlone(ListedJob listed) {
    ModelJob job = jobOf(listed.id());
    boolean isRequeued =
        requeues
            && isUp()
            && job.requeueable
            && (job.state != ModelJob.State.EXITED || listed.hasWarning());
    job.signalsAreHeldBack = requeues && !isRequeued;
    job.exitIsHeldBack |= job.processes.size() > 1 || job.signalsAreHeldBack;
    if (!isRequeued) {
      return listed;
    }
    if (job.state != ModelJob.State.REQUEUED) {
      world.history.note(() -> "job " + job.id + " is requeued");
      promises.slurmRequeued = true;
      job.state = ModelJob.State.REQUEUED;
      job.requeues++;
      job.sigtermIsDue = true;
      sendSigterm(job);
    }
    return listed.withFate(ListedJob.Fate.REQUEUED, true);
  }

  @Override
  public Workload handOver(Workload workload, Interruption why, Log log) {
    trouble.hang("requeue the jobs");
    for (ListedJob listed : workload.jobs()) {
      if (workload.early().contains(listed.id())) {
        continue;
      }
      ModelJob job = jobOf(listed.id());
      job.signalsAreHeldBack = !isUp() && requeues;
      job.exitIsHeldBack |= job.processes.size() > 1 || job.signalsAreHeldBack;
    }
    return isUp() ? takeDown(workload) : workload.at(Workload.Stage.OWED);
  }

  @Override
  public Workload followUp(Workload workload, Interruption why, Log log) {
    trouble.hang("follow up");
    return isUp() ? takeDown(workload) : workload;
  }

  private Workload takeDown(Workload workload) {
    Workload closed = workload.withNode(true, "").at(Workload.Stage.HANDED_OVER);
    if (!requeues) {
      return closed;
    }
    world.history.note(() -> "the node is down");
    promises.slurmRequeued = true;
    return closed.withEachJob(
        listed -> {
          ModelJob job = jobOf(listed.id());
          if (job.state == ModelJob.State.RUNNING) {
            job.state = job.requeueable ? ModelJob.State.REQUEUED : ModelJob.State.FAILED_WITH_NODE;
            job.requeues += job.requeueable ? 1 : 0;
            job.sigtermIsDue = true;
            sendSigterm(job);
          } else if (job.state == ModelJob.State.EXITED && job.requeueable && listed.hasWarning()) {
            job.state = ModelJob.State.REQUEUED;
            job.requeues++;
          }
          return listed.withFate(
              job.requeues > 0 ? ListedJob.Fate.REQUEUED : ListedJob.Fate.NOT_REQUEUED, true);
        });
  }

  private void sendSigterm(ModelJob job) {
    if (job.sigtermIsDue && !job.signalsAreHeldBack) {
      job.sigtermIsDue = false;
      for (ModelProcess process : reached(job)) {
        if (process.liveness == Liveness.RUNNING) {
          world.history.note(() -> "Slurm's SIGTERM reaches pid " + process.id.pid());
          promises.beforeSlurmsSigterm(process);
          kernel.terminate(process);
        }
      }
    }
  }

  @Override
  public void letGo(Predicate<ProcessId> daemons) {
    boolean isStopping = daemons.test(new ProcessId(0, 0));
    promises.hasStopped |= isStopping;
    for (ModelJob job : jobs) {
      if (daemons.test(job.daemon())) {
        Promises.check(isStopping || !job.isAlive(), "jobs: let Slurm end a job that was saving");
        resume(job);
      }
    }
  }

  /** The kernel lifts every pause. */
  void agentDied() {
    jobs.forEach(this::resume);
  }

  private void resume(ModelJob job) {
    job.exitIsHeldBack = false;
    job.signalsAreHeldBack = false;
    sendSigterm(job);
    if (job.script.liveness != Liveness.RUNNING) {
      noticeExit(job.script);
    }
  }

  private void noticeExit(ModelProcess process) {
    ModelJob job = process.job;
    if (job != null && process == job.script && !job.exitIsHeldBack) {
      job.state = job.state == ModelJob.State.RUNNING ? ModelJob.State.EXITED : job.state;
      if (tracksByGroup) {
        job.processes.forEach(world::exit);
      }
    }
  }

  /** Once the event has been acknowledged and the controller is back. */
  void checkEachWasSeenOut() {
    for (ModelJob job : jobs) {
      Promises.check(job.requeues <= 1, "jobs: requeued twice");
      Promises.check(
          !requeues
              || (job.requeues == (job.requeueable ? 1 : 0) && job.state != ModelJob.State.EXITED),
          "jobs: Slurm took an interrupted job for finished");
      Promises.check(
          job.isAlive() || !job.exitIsHeldBack, "jobs: left the daemon of an ended job paused");
      for (ModelProcess process : job.processes) {
        Promises.check(
            process.askedAt != null || job.warnedAt != null, "jobs: a process got no SIGTERM");
      }
    }
  }

  boolean wasRequeued(String id) {
    return jobOf(id).requeues > 0;
  }
}
