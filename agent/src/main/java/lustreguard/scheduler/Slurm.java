package lustreguard.scheduler;

import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import lustreguard.time.Deadline;
import lustreguard.work.Crew;

/** DRAIN, then DOWN: DOWN requeues the jobs, and without DRAIN the node is back within seconds. */
record Slurm(Commands commands, String node, Crew crew) implements Scheduler {
  static final String NAME = "slurm";

  private static final String KEEPS_REASON = "it keeps its earlier reason";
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

  @Override
  public Workload close(Interruption why, Deadline deadline) throws IOException {
    Node before = show(deadline);
    if (before.isPoweringDown()) {
      // A DRAIN set now would never be cleared, and the name would be lost to the cluster.
      return Workload.skipped(NAME, "the node is already powering down");
    }
    setState("DRAIN", before, why, deadline);
    return Workload.listed(NAME, true, before.isClosedByOthers() ? KEEPS_REASON : "", List.of());
  }

  /** Their owners are told before the requeue, which is when accounting takes its copy. */
  @Override
  public List<ListedJob> listAndTell(Interruption why, Deadline deadline) throws IOException {
    List<SlurmQueue.Entry> entries =
        queue().on(node, deadline).stream().filter(entry -> !entry.isCompleting()).toList();
    queue().annotate(entries, why.forJobsOn(node), deadline.minus(Duration.ofMillis(50)));
    return entries.stream().map(SlurmQueue.Entry::job).toList();
  }

  private void setState(String state, Node before, Interruption why, Deadline deadline)
      throws IOException {
    String reason = "Reason=" + (before.isClosedByOthers() ? before.reason() : why.forNode());
    commands.output(deadline, "scontrol", "update", "NodeName=" + node, "State=" + state, reason);
  }

  @Override
  public List<JobStep> steps() throws IOException {
    return new SlurmSteps(commands, node, crew).find();
  }

  /** With each job that has a step here, though the controller did not list it. */
  Workload withUnlistedJobs(Workload workload) {
    Map<String, ListedJob> jobs = new LinkedHashMap<>();
    workload.jobs().forEach(job -> jobs.put(job.id(), job));
    List<JobStep> unlisted =
        workload.steps().stream().filter(step -> !jobs.containsKey(step.job())).toList();
    new SlurmSteps(commands, node, crew)
        .jobsOf(unlisted)
        .forEach(job -> jobs.putIfAbsent(job.id(), job));
    return workload.withJobs(List.copyOf(jobs.values()));
  }

  @Override
  public Workload requeue(Workload workload, Interruption why, Deadline deadline)
      throws IOException {
    // After a warning or a silence, the node may have begun to power down.
    boolean mayDiffer =
        workload.stage() != Workload.Stage.LISTED || workload.note().equals(KEEPS_REASON);
    Node before = mayDiffer ? show(deadline) : new Node(Set.of(), "");
    if (!before.isPoweringDown()) {
      setState("DOWN", before, why, deadline);
    }
    Workload told =
        workload.withEachJob(
            job -> job.isRequeued() ? job : job.withFate(ListedJob.Fate.UNCONFIRMED, true));
    try {
      return confirm(told, why, deadline.minus(Duration.ofMillis(50)));
    } catch (IOException askedAgainLater) {
      return told;
    }
  }

  @Override
  public Workload confirm(Workload workload, Interruption why, Deadline deadline)
      throws IOException {
    return fates().confirm(workload, why.forJobsOn(node), deadline);
  }

  private SlurmQueue queue() {
    return new SlurmQueue(commands);
  }

  SlurmFates fates() {
    return new SlurmFates(queue());
  }

  SlurmWarnings warnings() {
    return new SlurmWarnings(commands, crew);
  }

  SlurmDependants dependants() {
    return new SlurmDependants(queue());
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
}
