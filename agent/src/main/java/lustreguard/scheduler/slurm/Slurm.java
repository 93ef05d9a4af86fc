package lustreguard.scheduler.slurm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import lustreguard.scheduler.Answer;
import lustreguard.scheduler.Commands;
import lustreguard.scheduler.Dependant;
import lustreguard.scheduler.Interruption;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.Scheduler;
import lustreguard.scheduler.SchedulerKind;
import lustreguard.scheduler.Submission;
import lustreguard.scheduler.Warning;
import lustreguard.time.Deadline;

/** DRAIN, then DOWN: DOWN requeues the jobs, and without DRAIN the node is back within seconds. */
public final class Slurm implements Scheduler {
  private static final Pattern STATE = Pattern.compile("(?m)^\\s*State=(\\S+)");
  private static final Pattern REASON =
      Pattern.compile("(?m)^\\s*Reason=(.*?)(?: \\[[^\\[\\]]*@[^\\[\\]]*\\])?$");

  private record Node(Set<String> state, String reason) {
    boolean isClosed() {
      return state.contains("DRAIN") || state.contains("DOWN");
    }

    /** Somebody else's reason stays, so that the node is never reopened as the agent's. */
    boolean isClosedByOthers() {
      return isClosed() && !reason.isEmpty() && !reason.startsWith(MARK);
    }

    boolean isPoweringDown() {
      return state.contains("POWERING_DOWN") || state.contains("POWERED_DOWN");
    }
  }

  private final Commands commands;
  private final String node;
  private final SlurmQueue queue;
  private final SlurmSteps steps;
  private final SlurmWarnings warnings;
  private final SlurmDependants dependants;

  public Slurm(Commands commands, String node) {
    this.commands = commands;
    this.node = node;
    queue = new SlurmQueue(commands);
    steps = new SlurmSteps(commands, node);
    warnings = new SlurmWarnings(commands);
    dependants = new SlurmDependants(queue);
  }

  @Override
  public SchedulerKind kind() {
    return SchedulerKind.SLURM;
  }

  /** With nss_slurm, slurmstepd answers every lookup of a user on the node. */
  @Override
  public boolean canHoldSignals() {
    try {
      return !Files.readString(Path.of("/etc/nsswitch.conf"), ISO_8859_1).contains("slurm");
    } catch (IOException noSuchFile) {
      return true;
    }
  }

  @Override
  public Closing close(Interruption why, Deadline deadline) throws IOException {
    Node before = show(deadline);
    if (before.isPoweringDown()) {
      // A DRAIN set now would never be cleared, and the name would be lost to the cluster.
      return new Closing(false, "the node is already powering down");
    }
    setState("DRAIN", before, why, deadline);
    return new Closing(true, before.isClosedByOthers() ? "it keeps its earlier reason" : "");
  }

  private void setState(String state, Node before, Interruption why, Deadline deadline)
      throws IOException {
    String reason = "Reason=" + (before.isClosedByOthers() ? before.reason() : why.forNode());
    commands.output(deadline, "scontrol", "update", "NodeName=" + node, "State=" + state, reason);
  }

  @Override
  public boolean wasClosedByAgent(Deadline deadline) throws IOException {
    Node now = show(deadline);
    return now.isClosed() && now.reason().startsWith(MARK) && !now.isPoweringDown();
  }

  @Override
  public void reopen(Deadline deadline) throws IOException {
    commands.output(deadline, "scontrol", "update", "NodeName=" + node, "State=RESUME");
  }

  private Node show(Deadline deadline) throws IOException {
    String shown = commands.output(deadline, "scontrol", "show", "node", node);
    Matcher state = STATE.matcher(shown);
    if (!state.find()) {
      throw new IOException("scontrol shows no state for " + node);
    }
    Matcher reason = REASON.matcher(shown);
    return new Node(
        Set.copyOf(Arrays.asList(state.group(1).split("[^A-Z_]+"))),
        reason.find() ? reason.group(1).strip() : "");
  }

  @Override
  public List<Job> list(Deadline deadline) throws IOException {
    return queue.on(node, deadline).stream()
        .filter(job -> job.state() == Job.State.RUNNING)
        .toList();
  }

  @Override
  public Map<String, Job> look(List<Job> jobs, Deadline deadline) throws IOException {
    return queue.of(jobs, deadline);
  }

  @Override
  public List<JobStep> steps() throws IOException {
    return steps.find();
  }

  @Override
  public List<Job> describe(List<JobStep> found) {
    return steps.jobsOf(found);
  }

  /** Only old versions of Slurm can append to an AdminComment. */
  @Override
  public void tellOwners(List<Job> jobs, Interruption why, Deadline deadline) throws IOException {
    String note = why.forJobsOn(node);
    Map<String, List<String>> changes = new LinkedHashMap<>();
    for (Job job : jobs) {
      if (!job.comment().contains(note)) {
        String earlier = job.comment().isEmpty() ? "" : job.comment() + "; ";
        changes.put(job.handle(), List.of("AdminComment=" + earlier + note));
      }
    }
    Map<String, Answer> answers = queue.update(changes, deadline);
    if (answers.size() < changes.size() || answers.containsValue(Answer.REFUSED)) {
      throw new IOException("scontrol has not taken every comment");
    }
  }

  @Override
  public Map<String, Answer> requeue(List<Job> jobs, Deadline deadline) throws IOException {
    commands.output(deadline, "scontrol", "requeue", handlesOf(jobs));
    return accepted(jobs.stream());
  }

  /** A job on several nodes may have asked to outlive one, which only the queue will show. */
  @Override
  public Map<String, Answer> clearNode(List<Job> jobs, Interruption why, Deadline deadline)
      throws IOException {
    Node before = show(deadline);
    if (before.isPoweringDown()) {
      return Map.of();
    }
    setState("DOWN", before, why, deadline);
    return accepted(jobs.stream().filter(job -> job.nodes() == 1));
  }

  private static Map<String, Answer> accepted(Stream<Job> jobs) {
    return jobs.collect(toMap(Job::id, job -> Answer.ACCEPTED));
  }

  private static String handlesOf(List<Job> jobs) {
    return jobs.stream().map(Job::handle).distinct().collect(joining(","));
  }

  @Override
  public void finishRequeue(List<Job> jobs, Deadline deadline) throws IOException {
    List<Job> held = jobs.stream().filter(job -> job.state() == Job.State.HELD).toList();
    if (!held.isEmpty()) {
      commands.output(deadline, "scontrol", "release", handlesOf(held));
    }
  }

  @Override
  public void forbidRequeue(List<Job> jobs, Deadline deadline) throws IOException {
    Map<String, List<String>> changes = new LinkedHashMap<>();
    jobs.forEach(job -> changes.put(job.handle(), List.of("Requeue=0")));
    if (queue.update(changes, deadline).size() < changes.size()) {
      throw new IOException("scontrol has not taken Requeue=0");
    }
  }

  @Override
  public List<Submission> submittedSince(Instant since, List<Job> jobs, Deadline deadline)
      throws IOException {
    return new SlurmSubmissions(queue).since(since, jobs, deadline);
  }

  @Override
  public Map<String, String> warningsOf(List<Job> jobs, List<JobStep> found, Deadline deadline) {
    return warnings.askedFor(jobs, found, deadline);
  }

  @Override
  public Set<String> warn(Map<Job, Warning> wanted, Deadline deadline) {
    return warnings.send(wanted, deadline);
  }

  @Override
  public Dependant.Search dependantsOf(List<Job> jobs, Deadline deadline) throws IOException {
    return dependants.of(jobs, deadline);
  }

  @Override
  public Map<String, Answer> putOff(List<Dependant> jobs, Duration delay, Deadline deadline) {
    return dependants.putOff(jobs, delay, deadline);
  }

  @Override
  public Map<String, Answer> restore(
      List<Dependant> jobs, boolean withDependency, Deadline deadline) {
    return dependants.restore(jobs, withDependency, deadline);
  }
}
