package lustreguard.state;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import lustreguard.linux.ProcessId;
import lustreguard.record.SchedulerReport;
import lustreguard.scheduler.Dependant;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.JobStep;
import org.jspecify.annotations.Nullable;

/** The key {@code jobs} in the release.json of 1.1.0, and its migration. */
public record JobsOfRelease11(Workload workload, @Nullable Long warnedNanos, boolean asked) {
  /** Its stage is LISTED, WARNED, OWED or HANDED_OVER. */
  public record Workload(
      String stage,
      String scheduler,
      boolean closed,
      String note,
      List<Listed> jobs,
      List<Processes> steps,
      List<Waiting> dependants) {}

  /** Its fate is LEFT_RUNNING, UNCONFIRMED, NOT_REQUEUED or REQUEUED. */
  public record Listed(
      String id,
      String user,
      String name,
      String arrayId,
      int restarts,
      int nodes,
      String warning,
      boolean signalled,
      String fate) {}

  /** One step's. */
  public record Processes(
      String job,
      boolean batch,
      ProcessId daemon,
      List<ProcessId> tasks,
      List<ProcessId> processes,
      List<ProcessId> reached,
      List<ProcessId> launchers) {}

  /** A dependant. */
  public record Waiting(String id, String dependency) {}

  public JobsOfRelease11 {
    requireNonNull(workload);
  }

  /** 1.0.0 saved the scheduler's step when it was over, and only its result. */
  static SavedJobs ofRelease10(SchedulerReport told, Instant startedAt) {
    List<Listed> jobs = new ArrayList<>();
    for (SchedulerReport.Job job : told.jobs()) {
      String fate = job.requeued() ? "REQUEUED" : "NOT_REQUEUED";
      jobs.add(new Listed(job.id(), job.user(), job.name(), job.arrayId(), -1, 0, "", true, fate));
    }
    Workload workload =
        new Workload(
            "HANDED_OVER", told.name(), told.closed(), told.note(), jobs, List.of(), List.of());
    return new JobsOfRelease11(workload, null, false).migrated(startedAt);
  }

  SavedJobs migrated(Instant startedAt) {
    SavedJobs.Node node;
    if (workload.stage().equals("HANDED_OVER")) {
      node = workload.closed() ? SavedJobs.Node.CLEARED : SavedJobs.Node.LEFT_ALONE;
    } else {
      node = workload.closed() ? SavedJobs.Node.CLOSED : SavedJobs.Node.OPEN;
    }
    List<String> warned =
        workload.jobs().stream().filter(job -> !job.warning().isEmpty()).map(Listed::id).toList();
    return new SavedJobs(
        workload.scheduler(),
        node,
        workload.note(),
        workload.jobs().stream().map(job -> migrated(job, startedAt)).toList(),
        workload.dependants().stream()
            .map(job -> new Dependant(job.id(), job.dependency(), -1, warned))
            .toList());
  }

  private SavedJob migrated(Listed job, Instant startedAt) {
    boolean isOver = workload.stage().equals("OWED") || workload.stage().equals("HANDED_OVER");
    boolean wasWarned = warnedNanos != null && !job.warning().isEmpty();
    List<JobStep> steps = new ArrayList<>();
    List<ProcessId> hadSigterm = new ArrayList<>();
    for (Processes step : workload.steps()) {
      if (step.job().equals(job.id())) {
        steps.add(migrated(step));
        hadSigterm.addAll(asked ? step.processes() : job.signalled() ? step.reached() : List.of());
      }
    }
    SavedJob.Phase early = wasWarned ? SavedJob.Phase.WARNED : SavedJob.Phase.LISTED;
    return new SavedJob(
        new Job(
            job.id(),
            job.user(),
            job.name(),
            job.arrayId(),
            "",
            Job.State.UNKNOWN,
            true,
            job.restarts(),
            job.nodes(),
            "",
            ""),
        steps,
        isOver ? SavedJob.Phase.TERMINATING : early,
        wasWarned ? job.warning() : "",
        wasWarned ? warnedNanos : null,
        wasWarned || workload.stage().equals("OWED") ? startedAt : null,
        hadSigterm,
        requeueOf(job),
        "",
        workload.closed());
  }

  private JobStep migrated(Processes step) {
    // Under the other schedulers it was their node's daemon, which 1.1.0 never paused.
    boolean isSlurm = workload.scheduler().equals("slurm");
    return new JobStep(
        step.job(),
        step.batch() ? JobStep.Kind.SCRIPT : JobStep.Kind.RANKS,
        isSlurm ? step.daemon() : null,
        0,
        step.tasks(),
        Stream.concat(step.processes().stream(), step.launchers().stream()).toList(),
        step.reached());
  }

  private SavedJob.Requeue requeueOf(Listed job) {
    return switch (job.fate()) {
      case "REQUEUED" -> SavedJob.Requeue.REQUEUED;
      case "UNCONFIRMED" -> SavedJob.Requeue.DUE;
      default ->
          workload.stage().equals("HANDED_OVER")
              ? SavedJob.Requeue.NOT_REQUEUED
              : SavedJob.Requeue.NOT_DUE;
    };
  }
}
