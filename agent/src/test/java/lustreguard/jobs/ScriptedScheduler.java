package lustreguard.jobs;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import lustreguard.linux.Pause;
import lustreguard.linux.ProcessId;
import lustreguard.scheduler.Answer;
import lustreguard.scheduler.Dependant;
import lustreguard.scheduler.Interruption;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.Scheduler;
import lustreguard.scheduler.SchedulerKind;
import lustreguard.scheduler.Submission;
import lustreguard.scheduler.Warning;
import lustreguard.simulation.VirtualLoop;
import lustreguard.time.Deadline;

/**
 * A scheduler whose jobs and faults a test sets up. It notes each command among the kernel's deeds.
 * Its requeue is as docs/reference/schedulers.md has it for that kind.
 */
final class ScriptedScheduler implements Scheduler {
  /** One job. Its script has the pid of its id, and each step's supervisor 1,000 more. */
  final class Entry {
    final String id;
    final List<JobStep> steps = new ArrayList<>();
    Job.State state = Job.State.RUNNING;
    boolean rerunnable = true;
    boolean outlivesTheNode;
    int runs;
    int nodes = 1;
    String warning = "";
    String leader = "";

    Entry(int id) {
      this.id = Integer.toString(id);
    }

    /** The first process is its task. The scheduler's SIGTERM reaches all. */
    Entry step(JobStep.Kind kind, int... pids) {
      List<ProcessId> ids = IntStream.of(pids).mapToObj(pid -> kernel.process(pid).id).toList();
      IntStream.of(pids).forEach(pid -> kernel.process(pid).session = pids[0]);
      ProcessId supervisor = new ProcessId(1000 + pids[0], 1000 + pids[0]);
      steps.add(
          new JobStep(
              id,
              kind,
              supervisor,
              pids[0],
              ids.subList(0, 1),
              ids,
              ScriptedScheduler.this.kind == SchedulerKind.GRIDENGINE ? List.of() : ids));
      return this;
    }

    void reachesOnlyItsTasks() {
      steps.replaceAll(
          it ->
              new JobStep(
                  id,
                  it.kind(),
                  it.supervisor(),
                  it.session(),
                  it.tasks(),
                  it.processes(),
                  it.tasks()));
    }

    Job facts() {
      return new Job(id, "ada", "wrf", "", leader, state, rerunnable, runs, nodes, "", "");
    }

    void requeue() {
      kernel.did("requeued " + id);
      runs++;
      state = kind == SchedulerKind.OPENPBS ? Job.State.REQUEUEING : Job.State.QUEUED;
      signal();
    }

    private void signal() {
      if (kind == SchedulerKind.GRIDENGINE
          || steps.stream()
              .anyMatch(it -> kernel.isPaused(it.supervisor().pid(), Pause.Threads.ALL_BUT_MAIN))) {
        return;
      }
      steps.stream()
          .flatMap(step -> step.reached().stream())
          .map(reached -> kernel.process(reached.pid()))
          .filter(process -> process.isRunning)
          .forEach(
              process -> {
                kernel.did("the scheduler's SIGTERM " + process.id.pid());
                process.afterSigterm.run();
              });
    }
  }

  SchedulerKind kind = SchedulerKind.SLURM;
  final Set<String> failing = new HashSet<>();
  final Set<String> hanging = new HashSet<>();
  final List<Submission> submissions = new ArrayList<>();
  final List<Dependant> dependants = new ArrayList<>();
  Closing closing = new Closing(true, "");
  int dependantsLeftOut;
  boolean wasOpened;
  boolean canHoldSignals = true;

  private final ScriptedKernel kernel;
  private final Map<String, Entry> entries = new LinkedHashMap<>();

  ScriptedScheduler(ScriptedKernel kernel) {
    this.kernel = kernel;
  }

  /** A job on this node alone, whose script has the first of these pids, as has the job. */
  Entry script(int... pids) {
    IntStream.of(pids).skip(1).forEach(pid -> kernel.process(pid).childOf(pids[0]));
    return job(pids[0]).step(JobStep.Kind.SCRIPT, pids);
  }

  Entry job(int id) {
    return entries.computeIfAbsent(Integer.toString(id), unused -> new Entry(id));
  }

  private Stream<Entry> entriesOf(List<Job> jobs) {
    return jobs.stream().map(job -> entries.get(job.id()));
  }

  private boolean answers(String command, Stream<String> ids) {
    kernel.did(Stream.concat(Stream.of(command), ids).collect(joining(" ")));
    if (hanging.contains(command)) {
      throw VirtualLoop.Blocked.forEver();
    }
    return !failing.contains(command);
  }

  private void run(String command, List<Job> jobs) throws IOException {
    if (!answers(command, jobs.stream().map(Job::id))) {
      throw new IOException(command + " failed");
    }
  }

  @Override
  public SchedulerKind kind() {
    return kind;
  }

  @Override
  public boolean canHoldSignals() {
    return canHoldSignals && kind == SchedulerKind.SLURM;
  }

  @Override
  public Closing close(Interruption why, Deadline deadline) throws IOException {
    run("close", List.of());
    return closing;
  }

  @Override
  public boolean keepClosed(Interruption why, Deadline deadline) throws IOException {
    run("keep closed", List.of());
    return wasOpened;
  }

  @Override
  public boolean wasClosedByAgent(Deadline deadline) {
    throw new AssertionError("only restore asks");
  }

  @Override
  public void reopen(Deadline deadline) {
    throw new AssertionError("only restore reopens");
  }

  @Override
  public List<Job> list(Deadline deadline) throws IOException {
    run("list", List.of());
    return entries.values().stream()
        .filter(entry -> entry.state == Job.State.RUNNING)
        .map(Entry::facts)
        .toList();
  }

  @Override
  public Map<String, Job> look(List<Job> jobs, Deadline deadline) throws IOException {
    run("look", jobs);
    return entriesOf(jobs).collect(toMap(entry -> entry.id, Entry::facts));
  }

  @Override
  public List<JobStep> steps() throws IOException {
    run("steps", List.of());
    return entries.values().stream()
        .flatMap(entry -> entry.steps.stream())
        .filter(
            step -> step.processes().stream().anyMatch(id -> kernel.process(id.pid()).isRunning))
        .toList();
  }

  @Override
  public void tellOwners(List<Job> jobs, Interruption why, Deadline deadline) throws IOException {
    run("tell", jobs);
  }

  @Override
  public Map<String, Answer> requeue(List<Job> jobs, Deadline deadline) throws IOException {
    run("requeue", jobs);
    entriesOf(jobs).filter(entry -> entry.state != Job.State.REQUEUEING).forEach(Entry::requeue);
    Answer answer = kind == SchedulerKind.SLURM ? Answer.ACCEPTED : Answer.DONE;
    return kind == SchedulerKind.OPENPBS
        ? Map.of()
        : jobs.stream().collect(toMap(Job::id, job -> answer));
  }

  @Override
  public Map<String, Answer> clearNode(List<Job> jobs, Interruption why, Deadline deadline)
      throws IOException {
    if (kind != SchedulerKind.SLURM) {
      return Scheduler.super.clearNode(jobs, why, deadline);
    }
    run("down", List.of());
    for (Entry entry : entries.values()) {
      if (entry.state != Job.State.RUNNING) {
        continue;
      }
      if (entry.rerunnable && !entry.outlivesTheNode) {
        entry.requeue();
      } else {
        entry.state = entry.outlivesTheNode ? entry.state : Job.State.ENDED;
        entry.signal();
      }
    }
    return jobs.stream().collect(toMap(Job::id, job -> Answer.ACCEPTED));
  }

  @Override
  public void finishRequeue(List<Job> jobs, Deadline deadline) throws IOException {
    run("finish", jobs);
    entriesOf(jobs).forEach(entry -> entry.state = Job.State.QUEUED);
  }

  @Override
  public void forbidRequeue(List<Job> jobs, Deadline deadline) throws IOException {
    run("forbid", jobs);
    entriesOf(jobs).forEach(entry -> entry.rerunnable = false);
  }

  @Override
  public List<Submission> submittedSince(Instant since, List<Job> jobs, Deadline deadline) {
    return List.copyOf(submissions);
  }

  @Override
  public Map<String, String> warningsOf(List<Job> jobs, List<JobStep> steps, Deadline deadline) {
    return answers("read scripts", Stream.of())
        ? entriesOf(jobs).collect(toMap(entry -> entry.id, entry -> entry.warning))
        : Map.of();
  }

  @Override
  public Set<String> warn(Map<Job, Warning> warnings, Deadline deadline) {
    List<Job> jobs = List.copyOf(warnings.keySet());
    if (!answers("scancel", jobs.stream().map(Job::id))) {
      return Set.of();
    }
    warnings.forEach(
        (job, warning) ->
            kernel.warn(warning.targetsAmong(entries.get(job.id()).steps), warning.signal()));
    return Set.copyOf(jobs.stream().map(Job::id).toList());
  }

  @Override
  public Dependant.Search dependantsOf(List<Job> jobs, Deadline deadline) throws IOException {
    run("find dependants", jobs);
    return new Dependant.Search(dependants, dependantsLeftOut);
  }

  @Override
  public Map<String, Answer> putOff(List<Dependant> jobs, Duration delay, Deadline deadline) {
    return change("put off", jobs);
  }

  @Override
  public Map<String, Answer> restore(
      List<Dependant> jobs, boolean withDependency, Deadline deadline) {
    return change(withDependency ? "tie again" : "let start", jobs);
  }

  private Map<String, Answer> change(String command, List<Dependant> jobs) {
    return answers(command, jobs.stream().map(Dependant::id))
        ? jobs.stream().collect(toMap(Dependant::id, job -> Answer.DONE))
        : Map.of();
  }
}
