package lustreguard.simulation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import lustreguard.linux.Liveness;
import lustreguard.linux.Pause;
import lustreguard.linux.ProgramKind;
import lustreguard.node.Role;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.SchedulerKind;
import lustreguard.time.GracePeriod;
import lustreguard.time.Moment;

/**
 * What Slurm, OpenPBS or Grid Engine does to the node's jobs, as docs/reference/schedulers.md has
 * it from the real ones. It decides nothing for the agent, and checks what jobs are promised.
 */
final class ModelCluster {
  static final Duration CHECKPOINT = Duration.ofSeconds(2);
  private static final Duration TIME_LIMIT = Duration.ofSeconds(18);
  private static final Duration MOMS_POLL = Duration.ofSeconds(22);
  private static final Duration GRID_ENGINES_KILL = Duration.ofSeconds(7);
  private static final long USER = 20001;

  final SchedulerKind kind;
  final List<ModelJob> jobs = new ArrayList<>();
  final GracePeriod checkpoint;
  final boolean requeues;
  final boolean mayTrace;
  private final World world;
  private final ModelKernel kernel;
  private final Promises promises;
  private final boolean signalsOnlyTheScript;
  private final Duration downFor;
  private final Duration untilItRunsAgain;
  private Moment downUntil = new Moment(0);

  ModelCluster(World world, ModelKernel kernel, Promises promises, ModelSavers savers) {
    checkpoint = savers.period(CHECKPOINT, GracePeriod.AUTO_WARNING);
    this.world = world;
    this.kernel = kernel;
    this.promises = promises;
    SplittableRandom random = world.random.split();
    kind = List.of(SchedulerKind.values()).get(Math.max(0, random.nextInt(5) - 2));
    signalsOnlyTheScript = kind == SchedulerKind.SLURM && random.nextBoolean();
    requeues = random.nextInt(8) > 0;
    mayTrace = random.nextInt(6) > 0;
    downFor = Duration.ofNanos(random.nextInt(6) == 0 ? random.nextLong(10_000_000_000L) : 0);
    untilItRunsAgain = Duration.ofSeconds(random.nextBoolean() ? 1 : 120);
    world.history.note(
        () ->
            kind
                + (requeues ? "" : ", no requeue")
                + (mayTrace ? "" : ", no ptrace")
                + ", down for "
                + downFor);
    List<ModelProcess> applications = new ArrayList<>(world.processes);
    applications.removeIf(process -> process.role != Role.SCHEDULED_JOB);
    for (int i = random.nextInt(3); i > 0; i--) {
      ModelProcess savesElsewhere = spawn(ProgramKind.OTHER);
      savesElsewhere.checkpoint =
          random.nextInt(6) == 0 ? null : Duration.ofMillis(random.nextInt(6000));
      applications.add(savesElsewhere);
    }
    applications.forEach(application -> draw(application, random));
    world.onExit = this::sawExit;
    kernel.onPauses = () -> jobs.forEach(this::catchUp);
    kernel.onFirstSignal = this::actOnSignal;
  }

  /** As the events begin. */
  void startTheClock() {
    downUntil = world.loop.now().plus(downFor);
    world.loop.after(TIME_LIMIT, () -> jobs.forEach(job -> job.processes.forEach(world::exit)));
  }

  private ModelProcess spawn(ProgramKind program) {
    ModelProcess process = world.spawn(USER, world.host);
    process.role = Role.SCHEDULED_JOB;
    process.kind = program;
    return process;
  }

  private void draw(ModelProcess application, SplittableRandom random) {
    List<ModelProcess> line = new ArrayList<>();
    if (random.nextBoolean()) {
      line.add(spawn(ProgramKind.SHELL));
      line.get(0).checkpoint = Duration.ofMillis(random.nextInt(4) == 0 ? 500 : 0);
      if (random.nextInt(4) == 0) {
        line.add(spawn(ProgramKind.LAUNCHER));
      }
    }
    line.add(application);
    if (random.nextInt(4) == 0) {
      line.add(spawn(ProgramKind.OTHER));
    }
    for (int i = 1; i < line.size(); i++) {
      line.get(i).startedBy = line.get(i - 1);
    }
    ModelJob job = new ModelJob(jobs.size() + 1, line, application);
    job.rerunnable = random.nextInt(5) > 0;
    job.asksForWarning = kind.hasWarnings() && random.nextInt(3) == 0;
    job.afterWarning = random.nextInt(3) == 0 ? null : Duration.ofMillis(random.nextInt(2500));
    job.onSignal = List.of(ModelJob.OnSignal.values()).get(Math.max(0, random.nextInt(6) - 3));
    jobs.add(job);
    world.history.note(
        () ->
            "job "
                + job.id
                + " has "
                + line.stream().map(it -> it.id.pid() + " " + it.kind).toList()
                + (job.rerunnable ? "" : ", not rerunnable")
                + ", "
                + job.onSignal);
  }

  boolean isUp() {
    return !world.loop.now().isBefore(downUntil);
  }

  boolean wasAlwaysUp() {
    return downFor.isZero();
  }

  ModelJob jobOf(String id) {
    return jobs.get(Integer.parseInt(id) - 1);
  }

  List<ModelProcess> reached(ModelJob job) {
    if (kind == SchedulerKind.GRIDENGINE) {
      return List.of();
    }
    return signalsOnlyTheScript ? List.of(job.script) : job.processes;
  }

  private boolean isPaused(ModelJob job, Pause.Threads threads) {
    return kernel.paused.contains(new Pause(job.supervisor(), threads));
  }

  /** What a job does once the scheduler has taken it back is its own affair. */
  private void actOnSignal(ModelJob job) {
    if (!isUp() || job.isOrdered() || job.hasSuccessor || !requeues) {
      return;
    }
    if (job.onSignal == ModelJob.OnSignal.SUBMITS_SUCCESSOR) {
      world.history.note(() -> "job " + job.id + " submits its successor");
      job.hasSuccessor = true;
    } else if (job.onSignal == ModelJob.OnSignal.REQUEUES_ITSELF && job.rerunnable) {
      job.processes.forEach(process -> process.mayGetASecondSigterm = true);
      requeue(job);
    }
  }

  /** Returns false if the scheduler refuses. A job that runs again elsewhere is requeued again. */
  boolean requeue(ModelJob job) {
    boolean mayBe =
        job.state == Job.State.RUNNING
            || (job.state == Job.State.EXITED && kind == SchedulerKind.SLURM);
    if (!job.rerunnable || !mayBe) {
      return false;
    }
    world.history.note(() -> "job " + job.id + " is requeued");
    job.requeues++;
    if (promises.mayActOnALook()) {
      Promises.check(job.requeues == 1, "jobs: requeued twice");
    }
    if (promises.isCalm() && !promises.hasStopped) {
      Promises.check(!job.hasSuccessor, "jobs: requeued beside its successor");
    }
    if (kind == SchedulerKind.OPENPBS) {
      job.state = Job.State.REQUEUEING;
    } else {
      queue(job);
    }
    takeOff(job);
    return true;
  }

  private void queue(ModelJob job) {
    job.state = Job.State.QUEUED;
    world.loop.after(
        untilItRunsAgain,
        () -> {
          if (job.state == Job.State.QUEUED) {
            job.state = Job.State.RUNNING;
            job.runsElsewhere = true;
          }
        });
  }

  /** Slurm's DOWN. */
  void takeDown() {
    world.history.note(() -> "the node is down");
    for (ModelJob job : jobs) {
      if (job.state == Job.State.RUNNING && !job.runsElsewhere && !requeue(job)) {
        job.state = Job.State.ENDED;
        takeOff(job);
      }
    }
  }

  private void takeOff(ModelJob job) {
    if (job.isOrdered()) {
      return;
    }
    job.orderedAt = world.loop.now();
    job.sigtermIsDue = true;
    world.loop.after(Duration.ofMillis(1), () -> catchUp(job));
    world.loop.after(
        kind == SchedulerKind.GRIDENGINE ? GRID_ENGINES_KILL : kind.killDelay(),
        () -> {
          job.sigkillIsDue = true;
          catchUp(job);
        });
  }

  /** Does what no pause keeps back any more. */
  private void catchUp(ModelJob job) {
    boolean areSignalsHeld = isPaused(job, Pause.Threads.ALL_BUT_MAIN);
    if (job.sigtermIsDue && !areSignalsHeld) {
      job.sigtermIsDue = false;
      for (ModelProcess process : reached(job)) {
        if (process.liveness == Liveness.RUNNING) {
          world.history.note(() -> "the scheduler's SIGTERM reaches pid " + process.id.pid());
          promises.jobs.beforeSchedulersSigterm(process);
          kernel.terminate(process);
        }
      }
    }
    boolean isExitHeld = isPaused(job, Pause.Threads.MAIN);
    if (job.sigkillIsDue && !areSignalsHeld && !(isExitHeld && kind == SchedulerKind.GRIDENGINE)) {
      job.sigkillIsDue = false;
      kill(job);
    }
    if (job.script.liveness != Liveness.RUNNING && !isExitHeld && !job.isReaped) {
      job.isReaped = true;
      reap(job);
    }
  }

  private void reap(ModelJob job) {
    if (job.state == Job.State.REQUEUEING && job.isAlive()) {
      // pbs_mom spares what is left of a job that it has signalled, and looks again much later.
      world.loop.after(MOMS_POLL, () -> finishRerun(job));
      return;
    }
    if (job.state == Job.State.REQUEUEING) {
      queue(job);
    } else if (job.state == Job.State.RUNNING && !job.runsElsewhere) {
      job.state = Job.State.EXITED;
      job.hasFreedItsDependant = !job.isDependantPutOff;
      job.hasLostItsDependant = true;
    }
    if (signalsOnlyTheScript || kind != SchedulerKind.SLURM) {
      kill(job);
    }
  }

  /** OpenPBS's qsig, or its poll. */
  void finishRerun(ModelJob job) {
    if (job.state == Job.State.REQUEUEING) {
      kill(job);
      queue(job);
    }
  }

  private void kill(ModelJob job) {
    for (ModelProcess process : job.processes) {
      if (process.liveness == Liveness.RUNNING) {
        world.history.note(() -> "the scheduler kills pid " + process.id.pid());
        promises.jobs.beforeSchedulersKill(process);
      }
    }
    job.processes.forEach(world::exit);
  }

  private void sawExit(ModelProcess process) {
    if (process.job != null) {
      if (process.startedBy != null && process.startedBy.kind == ProgramKind.LAUNCHER) {
        world.exit(process.startedBy);
      }
      catchUp(process.job);
    }
  }
}
