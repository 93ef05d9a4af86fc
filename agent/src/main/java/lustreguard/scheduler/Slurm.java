package lustreguard.scheduler;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import lustreguard.record.Closure;
import lustreguard.time.Deadline;

/** DRAIN, then DOWN: DOWN requeues the jobs, and without DRAIN the node is back within seconds. */
record Slurm(Commands commands, String node) implements Scheduler {
  private static final Pattern STATE = Pattern.compile("(?m)^\\s*State=(\\S+)");
  private static final Pattern REASON =
      Pattern.compile("(?m)^\\s*Reason=(.*?)(?: \\[[^\\[\\]]*@[^\\[\\]]*\\])?$");
  private static final Pattern JOB = Pattern.compile("(?m)^\\s*(\\d\\S*)\\s+([01])\\s+([01])\\s*$");

  private record Node(Set<String> state, String reason) {
    boolean isClosed() {
      return state.contains("DRAIN") || state.contains("DOWN");
    }

    boolean isPoweringDown() {
      return state.contains("POWERING_DOWN") || state.contains("POWERED_DOWN");
    }
  }

  @Override
  public Closure close(String reason, Deadline deadline) throws IOException {
    Node before = show(deadline);
    if (before.isPoweringDown()) {
      // A DRAIN set now would never be cleared, and the name would be lost to the cluster.
      return Closure.skipped("slurm", "the node is already powering down");
    }
    // Somebody else's reason stays, so that the node is never reopened as the agent's.
    boolean theirs =
        before.isClosed() && !before.reason().isEmpty() && !before.reason().startsWith(MARK);
    String why = "Reason=" + (theirs ? before.reason() : MARK + " " + reason);
    commands.output(deadline, "scontrol", "update", "NodeName=" + node, "State=DRAIN", why);
    List<Closure.Job> jobs = jobs(deadline);
    commands.output(deadline, "scontrol", "update", "NodeName=" + node, "State=DOWN", why);
    return new Closure("slurm", true, theirs ? "it keeps its earlier reason" : "", jobs);
  }

  /** Only for the record, so it may use no more than half of the time. */
  private List<Closure.Job> jobs(Deadline deadline) {
    try {
      String listing =
          commands.output(
              deadline.halfway(),
              "squeue",
              "--noheader",
              "--all",
              "--nodelist=" + node,
              "--Format=JobID:40,Requeue:4,BatchFlag:4");
      return JOB.matcher(listing)
          .results()
          .map(
              job ->
                  new Closure.Job(
                      job.group(1), job.group(2).equals("1") && job.group(3).equals("1")))
          .toList();
    } catch (IOException e) {
      return List.of();
    }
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
