package lustreguard.simulation;

import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import lustreguard.linux.Liveness;
import lustreguard.linux.ProcessId;
import lustreguard.scheduler.Answer;
import lustreguard.scheduler.Dependant;
import lustreguard.scheduler.Interruption;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.Scheduler;
import lustreguard.scheduler.SchedulerKind;
import lustreguard.scheduler.Submission;
import lustreguard.time.Deadline;

/** The commands of a {@link ModelCluster}, which may fail before or after they have had effect. */
record ModelScheduler(ModelCluster cluster, Trouble trouble) implements Scheduler {
  @Override
  public SchedulerKind kind() {
    return cluster.kind;
  }

  @Override
  public boolean canHoldSignals() {
    return kind() == SchedulerKind.SLURM;
  }

  private void reach(String what) throws IOException {
    trouble.strike(what);
    if (!cluster.isUp()) {
      throw new IOException("the controller is down");
    }
  }

  private void answer() throws IOException {
    if (trouble.strikes("answer an order")) {
      // The agent cannot know whether the scheduler has signalled these.
      cluster.jobs.stream()
          .filter(job -> job.isOrdered())
          .forEach(job -> job.processes.forEach(process -> process.mayGetASecondSigterm = true));
      throw new IOException("the answer is lost");
    }
  }

  @Override
  public Closing close(Interruption why, Deadline deadline) throws IOException {
    reach("close the node");
    return new Closing(true, "");
  }

  @Override
  public boolean wasClosedByAgent(Deadline deadline) {
    throw new AssertionError("the model has no restore");
  }

  @Override
  public void reopen(Deadline deadline) {
    throw new AssertionError("the model has no restore");
  }

  @Override
  public List<Job> list(Deadline deadline) throws IOException {
    reach("list the jobs");
    return cluster.jobs.stream().filter(ModelScheduler::isHere).map(this::factsOf).toList();
  }

  private static boolean isHere(ModelJob job) {
    return job.state == Job.State.RUNNING && !job.runsElsewhere;
  }

  /** Slurm counts requeues, OpenPBS counts runs, and Grid Engine shows neither. */
  private Job factsOf(ModelJob job) {
    int runs =
        switch (kind()) {
          case SLURM -> job.requeues;
          case OPENPBS -> job.runsElsewhere ? 2 : 1;
          case GRIDENGINE -> -1;
        };
    boolean mayBeRerun = job.rerunnable || kind() == SchedulerKind.GRIDENGINE;
    return new Job(job.id, "user", "job", "", "", job.state, mayBeRerun, runs, 1, "", "");
  }

  @Override
  public Map<String, Job> look(List<Job> jobs, Deadline deadline) throws IOException {
    reach("look at the jobs");
    return modelled(jobs)
        .filter(
            job ->
                switch (kind()) {
                  case SLURM -> true;
                  case OPENPBS -> job.state != Job.State.EXITED;
                  case GRIDENGINE -> isHere(job);
                })
        .collect(toMap(job -> job.id, this::factsOf));
  }

  private Stream<ModelJob> modelled(List<Job> jobs) {
    return jobs.stream().map(job -> cluster.jobOf(job.id()));
  }

  @Override
  public List<JobStep> steps() throws IOException {
    trouble.fail("find the jobs' processes");
    if (trouble.strikes("find the jobs' processes, for good")) {
      // The agent cannot know whose its holders are, and must not leave them with no SIGTERM.
      cluster.jobs.forEach(job -> job.processes.forEach(it -> it.mayGetASecondSigterm = true));
      throw VirtualLoop.Blocked.forEver();
    }
    return cluster.jobs.stream()
        .filter(ModelJob::isAlive)
        .map(
            job ->
                new JobStep(
                    job.id,
                    JobStep.Kind.SCRIPT,
                    job.supervisor(),
                    job.script.session(),
                    alive(List.of(job.script)),
                    alive(job.processes),
                    alive(cluster.reached(job))))
        .toList();
  }

  private static List<ProcessId> alive(List<ModelProcess> processes) {
    return processes.stream()
        .filter(it -> it.liveness == Liveness.RUNNING)
        .map(it -> it.id)
        .toList();
  }

  @Override
  public void tellOwners(List<Job> jobs, Interruption why, Deadline deadline) throws IOException {
    reach("tell the owners");
  }

  @Override
  public Map<String, Answer> requeue(List<Job> jobs, Deadline deadline) throws IOException {
    reach("requeue");
    Map<String, Answer> answers = new HashMap<>();
    for (ModelJob job : modelled(jobs).toList()) {
      boolean isTaken = cluster.requeue(job);
      if (kind() == SchedulerKind.GRIDENGINE) {
        answers.put(job.id, isTaken ? Answer.DONE : Answer.REFUSED);
      } else if (kind() == SchedulerKind.SLURM && isTaken) {
        answers.put(job.id, Answer.ACCEPTED);
      }
    }
    answer();
    if (kind() == SchedulerKind.SLURM && answers.size() < jobs.size()) {
      throw new IOException("scontrol exited 1");
    }
    return answers;
  }

  @Override
  public Map<String, Answer> clearNode(List<Job> jobs, Interruption why, Deadline deadline)
      throws IOException {
    if (kind() != SchedulerKind.SLURM) {
      return Scheduler.super.clearNode(jobs, why, deadline);
    }
    reach("take the node down");
    cluster.takeDown();
    answer();
    return jobs.stream().collect(toMap(Job::id, job -> Answer.ACCEPTED));
  }

  @Override
  public void finishRequeue(List<Job> jobs, Deadline deadline) throws IOException {
    reach("finish the requeue");
    modelled(jobs).forEach(cluster::finishRerun);
  }

  @Override
  public void forbidRequeue(List<Job> jobs, Deadline deadline) throws IOException {
    reach("forbid the requeue");
    modelled(jobs).forEach(job -> job.rerunnable = false);
  }

  @Override
  public List<Submission> submittedSince(Instant since, List<Job> jobs, Deadline deadline)
      throws IOException {
    reach("list the new jobs");
    return cluster.jobs.stream()
        .filter(job -> job.hasSuccessor)
        .map(
            job ->
                new Submission(
                    "1" + job.id + "0", "user", "job", "", job.script.session(), Set.of()))
        .toList();
  }

  @Override
  public Map<String, String> warningsOf(List<Job> jobs, List<JobStep> steps, Deadline deadline) {
    trouble.hang("read the scripts");
    return modelled(jobs).collect(toMap(job -> job.id, job -> job.asksForWarning ? "B:USR1" : ""));
  }

  /** Each of Slurm's jobs has one. */
  @Override
  public Dependant.Search dependantsOf(List<Job> jobs, Deadline deadline) throws IOException {
    reach("list the dependants");
    return new Dependant.Search(
        jobs.stream()
            .filter(job -> kind() == SchedulerKind.SLURM)
            .map(job -> new Dependant("-" + job.id(), "afterok:" + job.id(), 0, List.of(job.id())))
            .toList(),
        0);
  }

  @Override
  public Map<String, Answer> putOff(List<Dependant> jobs, Duration delay, Deadline deadline) {
    return change(jobs, job -> job.isDependantPutOff = true);
  }

  @Override
  public Map<String, Answer> restore(
      List<Dependant> jobs, boolean withDependency, Deadline deadline) {
    return change(
        jobs,
        job -> {
          job.isDependantPutOff = false;
          job.hasLostItsDependant &= !withDependency;
        });
  }

  private Map<String, Answer> change(List<Dependant> jobs, Consumer<ModelJob> change) {
    if (!cluster.isUp() || trouble.strikes("update a dependant")) {
      return Map.of();
    }
    jobs.forEach(job -> change.accept(cluster.jobOf(job.waitsFor().get(0))));
    return jobs.stream().collect(toMap(Dependant::id, job -> Answer.DONE));
  }
}
