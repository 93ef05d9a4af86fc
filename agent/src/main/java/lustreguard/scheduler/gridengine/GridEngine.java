package lustreguard.scheduler.gridengine;

import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import lustreguard.linux.AtomicFile;
import lustreguard.scheduler.Answer;
import lustreguard.scheduler.Commands;
import lustreguard.scheduler.Interruption;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.Scheduler;
import lustreguard.scheduler.SchedulerKind;
import lustreguard.scheduler.Submission;
import lustreguard.text.Text;
import lustreguard.time.Deadline;

/**
 * Disables the host's queues and reschedules their jobs. A disabled queue carries no reason, so the
 * agent leaves one in a file that outlives a reboot.
 */
public record GridEngine(Commands commands, String node, Path disabledQueues) implements Scheduler {
  private static final Pattern QUEUE = Pattern.compile("[^\\s@-][^\\s@]*@\\S+");

  // A queue whose slots the agent took, and what they were: a number, or "inherited".
  private static final Pattern SLOTS_TAKEN = Pattern.compile("slots (\\S+) (\\w+)");
  private static final Pattern SLOTS = Pattern.compile("(?m)^slots\\s+(.*)");
  private static final String INHERITED = "inherited";

  @Override
  public SchedulerKind kind() {
    return SchedulerKind.GRIDENGINE;
  }

  @Override
  public Closing close(Interruption why, Deadline deadline) throws IOException {
    return new Closing(true, disable(enabledQueues(deadline), why, deadline));
  }

  private List<String> enabledQueues(Deadline deadline) throws IOException {
    String all = "*@" + node;
    List<String> open = new ArrayList<>(queues(commands.output(deadline, "qselect", "-q", all)));
    if (open.isEmpty()) {
      throw new IOException("Grid Engine has no queue on " + node);
    }
    // qselect fails when nothing matches.
    open.removeAll(queues(commands.run(deadline, "qselect", "-qs", "d", "-q", all).output()));
    return open;
  }

  private String disable(List<String> queues, Interruption why, Deadline deadline)
      throws IOException {
    if (queues.isEmpty()) {
      return "";
    }
    String note = remember(queues, why);
    commands.output(deadline, "qmod", "-d", String.join(",", queues));
    return note;
  }

  private GridEngineJobs jobs() {
    return new GridEngineJobs(commands, node);
  }

  @Override
  public List<Job> list(Deadline deadline) throws IOException {
    return jobs().list(deadline);
  }

  /** Only qmod's answer tells a job that was rescheduled from one that has ended. */
  @Override
  public Map<String, Job> look(List<Job> jobs, Deadline deadline) throws IOException {
    return list(deadline).stream().collect(toMap(Job::id, job -> job));
  }

  @Override
  public List<JobStep> steps() throws IOException {
    return GridEngineSteps.find(commands.pools());
  }

  @Override
  public void tellOwners(List<Job> jobs, Interruption why, Deadline deadline) throws IOException {
    jobs().tell(jobs, why, deadline);
  }

  @Override
  public Map<String, Answer> requeue(List<Job> jobs, Deadline deadline) throws IOException {
    return jobs.isEmpty() ? Map.of() : jobs().reschedule(jobs, deadline);
  }

  /** qalter cannot change a job that is running, and nothing else requeues one for minutes. */
  @Override
  public void forbidRequeue(List<Job> jobs, Deadline deadline) {}

  @Override
  public List<Submission> submittedSince(Instant since, List<Job> jobs, Deadline deadline)
      throws IOException {
    return jobs().submittedSince(since, jobs, deadline);
  }

  /**
   * CycleCloud's autoscaler enables a busy node's queues every minute, so they lose their slots
   * too. It sets those anew when a node joins, so a later VM of this name does not inherit the
   * loss.
   */
  @Override
  public boolean keepClosed(Interruption why, Deadline deadline) throws IOException {
    List<String> opened = enabledQueues(deadline);
    disable(opened, why, deadline);
    Map<String, String> taken = slotsTaken();
    for (String queue : queues(remembered())) {
      if (!taken.containsKey(queue)) {
        String before = "slots " + queue + " " + ownSlots(queue, deadline);
        if (remember(List.of(before), why).isEmpty()) {
          commands.output(deadline, "qconf", "-mattr", "queue", "slots", "0", queue);
        }
      } else if (opened.contains(queue)) {
        commands.output(deadline, "qconf", "-mattr", "queue", "slots", "0", queue);
      }
    }
    return !opened.isEmpty();
  }

  /** The cluster queue lists them as "8,[host=4],[@group=2]". */
  private String ownSlots(String queue, Deadline deadline) throws IOException {
    String[] names = queue.split("@", 2);
    Matcher slots =
        SLOTS.matcher(
            commands.output(deadline, "qconf", "-sq", names[0]).replaceAll("\\\\\\n\\s*", ""));
    if (!slots.find()) {
      throw new IOException("qconf shows no slots for " + names[0]);
    }
    Matcher own =
        Pattern.compile("(?i)\\[" + Pattern.quote(names[1]) + "(?:\\.[^=]*)?=(\\d+)\\]")
            .matcher(slots.group(1));
    return own.find() ? own.group(1) : INHERITED;
  }

  private Map<String, String> slotsTaken() throws IOException {
    Map<String, String> taken = new HashMap<>();
    SLOTS_TAKEN
        .matcher(remembered())
        .results()
        .forEach(line -> taken.put(line.group(1), line.group(2)));
    return taken;
  }

  private String remember(List<String> lines, Interruption why) {
    try {
      Set<String> all = new TreeSet<>(lines);
      remembered().lines().filter(line -> !line.startsWith(MARK)).forEach(all::add);
      Files.createDirectories(disabledQueues.resolveSibling(""));
      AtomicFile.write(
          disabledQueues, why.forNode() + "\n" + String.join("\n", all) + "\n", "rw-r--r--");
      return "";
    } catch (IOException e) {
      return "its queues must be enabled by hand, since they cannot be noted: " + Text.reason(e);
    }
  }

  @Override
  public boolean wasClosedByAgent(Deadline deadline) throws IOException {
    return !queues(remembered()).isEmpty();
  }

  @Override
  public void reopen(Deadline deadline) throws IOException {
    for (Map.Entry<String, String> slots : slotsTaken().entrySet()) {
      if (slots.getValue().equals(INHERITED)) {
        // It fails if there is nothing to purge.
        commands.run(deadline, "qconf", "-purge", "queue", "slots", slots.getKey());
      } else {
        commands.output(
            deadline, "qconf", "-mattr", "queue", "slots", slots.getValue(), slots.getKey());
      }
    }
    commands.output(deadline, "qmod", "-e", String.join(",", queues(remembered())));
    Files.delete(disabledQueues);
  }

  private String remembered() throws IOException {
    return Files.exists(disabledQueues) ? Files.readString(disabledQueues) : "";
  }

  private static List<String> queues(String lines) {
    return lines.lines().map(String::strip).filter(line -> QUEUE.matcher(line).matches()).toList();
  }
}
