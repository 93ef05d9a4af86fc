package lustreguard.scheduler;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import lustreguard.linux.ProcessId;
import lustreguard.linux.Signal;
import lustreguard.record.Closure;

/**
 * The node's jobs, and how far the scheduler has been told. A restarted agent goes on from it.
 *
 * @param scheduler its name, or "none"
 * @param closed whether the node takes no new jobs
 * @param dependants the jobs that wait for a warned one, where that one's exit cannot be held back
 * @param early the ids of the jobs that were handed over while others still had their warning
 */
public record Workload(
    Stage stage,
    String scheduler,
    boolean closed,
    String note,
    List<ListedJob> jobs,
    List<JobStep> steps,
    List<Dependant> dependants,
    List<String> early) {

  public static final Workload NONE = skipped("none", "");

  /** In order. */
  public enum Stage {
    LISTED,
    WARNED,
    /** The scheduler did not answer, so the agent ends the jobs and tries again afterwards. */
    OWED,
    HANDED_OVER
  }

  /** A pending job, and its dependency as Slurm takes it. */
  public record Dependant(String id, String dependency) {}

  public Workload {
    jobs = List.copyOf(jobs);
    steps = List.copyOf(steps);
    dependants = List.copyOf(dependants);
    early = List.copyOf(requireNonNullElse(early, List.of()));
  }

  /** There is nothing to do. */
  public static Workload skipped(String scheduler, String note) {
    return listed(scheduler, false, note, List.of()).at(Stage.HANDED_OVER);
  }

  public static Workload listed(
      String scheduler, boolean closed, String note, List<ListedJob> jobs) {
    return new Workload(
        Stage.LISTED, scheduler, closed, note, jobs, List.of(), List.of(), List.of());
  }

  /** From 1.0.0, which saved no more. */
  public static Workload of(Closure told) {
    List<ListedJob> jobs = new ArrayList<>();
    for (Closure.Job job : told.jobs()) {
      jobs.add(
          ListedJob.of(job.id(), job.user(), job.name(), job.arrayId())
              .withFate(
                  job.requeued() ? ListedJob.Fate.REQUEUED : ListedJob.Fate.NOT_REQUEUED, true));
    }
    return listed(told.name(), told.closed(), told.note(), jobs).at(Stage.HANDED_OVER);
  }

  public Workload at(Stage other) {
    return new Workload(other, scheduler, closed, note, jobs, steps, dependants, early);
  }

  public Workload withNode(boolean isClosed, String otherNote) {
    return new Workload(stage, scheduler, isClosed, otherNote, jobs, steps, dependants, early);
  }

  public Workload withJobs(List<ListedJob> others) {
    return new Workload(stage, scheduler, closed, note, others, steps, dependants, early);
  }

  public Workload withEachJob(UnaryOperator<ListedJob> change) {
    return withJobs(jobs.stream().map(change).toList());
  }

  public Workload withSteps(List<JobStep> others) {
    return new Workload(stage, scheduler, closed, note, jobs, others, dependants, early);
  }

  Workload withDependants(List<Dependant> others) {
    return new Workload(stage, scheduler, closed, note, jobs, steps, others, early);
  }

  public Workload withEarly(Collection<String> more) {
    List<String> all = Stream.concat(early.stream(), more.stream()).distinct().toList();
    return new Workload(stage, scheduler, closed, note, jobs, steps, dependants, all);
  }

  /** Whether the job's turn for SIGTERM has come. */
  public boolean isHandedOver(String job) {
    return stage.compareTo(Stage.OWED) >= 0 || early.contains(job);
  }

  /** Takes each job's fate by its id. */
  public Closure closure(Function<String, String> fates) {
    List<Closure.Job> entries = new ArrayList<>();
    for (ListedJob job : jobs) {
      entries.add(
          new Closure.Job(
              job.id(),
              job.isRequeued(),
              job.user(),
              job.name(),
              job.arrayId(),
              stage == Stage.LISTED ? "" : job.warning(),
              fates.apply(job.id())));
    }
    return new Closure(scheduler, closed, note, entries);
  }

  /** Those that have a warning, and have not been handed over early. */
  public List<ListedJob> warned() {
    return jobs.stream().filter(job -> job.hasWarning() && !early.contains(job.id())).toList();
  }

  /** The processes on this node that a job's warning is for. */
  public List<ProcessId> targetsOfWarning(ListedJob job) {
    return Warning.parse(job.warning())
        .map(sent -> sent.targetsAmong(stepsOf(job)))
        .orElse(List.of());
  }

  public List<JobStep> stepsOf(ListedJob job) {
    return steps.stream().filter(step -> step.job().equals(job.id())).toList();
  }

  public Optional<JobStep> scriptOf(ListedJob job) {
    return stepsOf(job).stream().filter(JobStep::batch).findFirst();
  }

  /** Whether the scheduler has yet to say what became of a job. */
  public boolean hasUnconfirmed() {
    return jobs.stream().anyMatch(job -> job.fate() == ListedJob.Fate.UNCONFIRMED);
  }

  /** Whether Slurm has sent a SIGTERM of its own to the jobs whose node went down. */
  public boolean slurmHasSignalled() {
    return scheduler.equals(Slurm.NAME) && jobs.stream().anyMatch(ListedJob::signalled);
  }

  /** Whether something may open the node again while the notice runs. */
  public boolean needsKeepingClosed() {
    return closed && scheduler.equals(GridEngine.NAME);
  }

  /** The processes that must get no SIGTERM from the agent. */
  public Set<ProcessId> leftToScheduler() {
    Set<ProcessId> left = new HashSet<>();
    steps.forEach(step -> left.addAll(step.launchers()));
    for (ListedJob job : jobs) {
      left.addAll(warnedWithSigterm(job));
      if (job.signalled()) {
        stepsOf(job).forEach(step -> left.addAll(step.reached()));
      }
    }
    return left;
  }

  /** For them the warning was the one SIGTERM. */
  List<ProcessId> warnedWithSigterm(ListedJob job) {
    return job.warningSignal() == Signal.SIGTERM.number ? targetsOfWarning(job) : List.of();
  }
}
