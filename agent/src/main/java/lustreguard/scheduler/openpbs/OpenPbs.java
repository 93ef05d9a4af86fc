package lustreguard.scheduler.openpbs;

import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import lustreguard.scheduler.Answer;
import lustreguard.scheduler.Commands;
import lustreguard.scheduler.Interruption;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.Scheduler;
import lustreguard.scheduler.SchedulerKind;
import lustreguard.scheduler.Submission;
import lustreguard.time.Deadline;

/** Takes the node offline, and reruns each of its jobs, never by force. */
public final class OpenPbs implements Scheduler {
  // "12.server/0" or "13[4].server/1". A whole array, "13[].server", must not match.
  private static final Pattern JOB =
      Pattern.compile("(\\d+(?:\\[\\d+\\])?(?:\\.[\\w.-]+)?)(?:/.*)?");

  private final Commands commands;
  private final String node;
  private final PbsQueue queue;
  private final Reruns reruns;
  private final PbsSteps steps;

  public OpenPbs(Commands commands, String node) {
    this.commands = commands;
    this.node = node;
    queue = new PbsQueue(commands);
    reruns = new Reruns(commands);
    steps = new PbsSteps(commands.pools());
  }

  @Override
  public SchedulerKind kind() {
    return SchedulerKind.OPENPBS;
  }

  @Override
  public Closing close(Interruption why, Deadline deadline) throws IOException {
    Map<String, String> before = show(deadline);
    if (!isOffline(before)) {
      commands.output(deadline, "pbsnodes", "-o", "-C", why.forNode(), node);
    }
    return new Closing(
        true, isOffline(before) && !isMarked(before) ? "it was offline already" : "");
  }

  @Override
  public boolean wasClosedByAgent(Deadline deadline) throws IOException {
    Map<String, String> attributes = show(deadline);
    return isOffline(attributes) && isMarked(attributes);
  }

  @Override
  public void reopen(Deadline deadline) throws IOException {
    commands.output(deadline, "pbsnodes", "-r", "-C", "", node);
  }

  private static boolean isOffline(Map<String, String> attributes) {
    return Arrays.asList(attributes.getOrDefault("state", "").split(",\\s*")).contains("offline");
  }

  private static boolean isMarked(Map<String, String> attributes) {
    return attributes.getOrDefault("comment", "").startsWith(MARK);
  }

  private Map<String, String> show(Deadline deadline) throws IOException {
    Map<String, String> attributes = new HashMap<>();
    for (String line : commands.output(deadline, "pbsnodes", node).split("\n", -1)) {
      String[] pair = line.split(" = ", 2);
      if (pair.length == 2) {
        // A host with several vnodes lists each one's jobs.
        attributes.merge(pair[0].strip(), pair[1].strip(), (first, second) -> first + "," + second);
      }
    }
    return attributes;
  }

  @Override
  public List<Job> list(Deadline deadline) throws IOException {
    List<String> ids =
        Arrays.stream(show(deadline).getOrDefault("jobs", "").split(","))
            .map(entry -> JOB.matcher(entry.strip()))
            .filter(Matcher::matches)
            .map(job -> job.group(1))
            .distinct()
            .toList();
    steps.know(ids);
    return queue.of(ids, deadline).values().stream()
        .filter(job -> job.state() == Job.State.RUNNING)
        .toList();
  }

  @Override
  public Map<String, Job> look(List<Job> jobs, Deadline deadline) throws IOException {
    return queue.of(idsOf(jobs), deadline);
  }

  private static List<String> idsOf(List<Job> jobs) {
    return jobs.stream().map(Job::id).toList();
  }

  @Override
  public List<JobStep> steps() throws IOException {
    return steps.find();
  }

  /** The server overwrites a job's comment, and takes no message for a subjob. */
  @Override
  public void tellOwners(List<Job> jobs, Interruption why, Deadline deadline) throws IOException {
    List<String> plain = idsOf(jobs).stream().filter(id -> !id.contains("[")).toList();
    if (!plain.isEmpty()) {
      // It fails if one of them has just ended, and the others must not get the note twice.
      commands.run(deadline, "qmsg", with(plain, "-E", why.forJobsOn(node)));
    }
  }

  private static List<String> with(List<String> ids, String... options) {
    return Stream.concat(Stream.of(options), ids.stream()).toList();
  }

  @Override
  public Map<String, Answer> requeue(List<Job> jobs, Deadline deadline) throws IOException {
    return reruns.start(idsOf(jobs), deadline);
  }

  /** pbs_mom would notice the end of a job that has outlived its shell only at a later poll. */
  @Override
  public void finishRequeue(List<Job> jobs, Deadline deadline) throws IOException {
    commands.run(deadline, "qsig", with(idsOf(jobs), "-s", "KILL"));
  }

  /** It fails for one that has ended, which nothing requeues either. */
  @Override
  public void forbidRequeue(List<Job> jobs, Deadline deadline) throws IOException {
    commands.run(deadline, "qalter", with(idsOf(jobs), "-r", "n"));
  }

  @Override
  public List<Submission> submittedSince(Instant since, List<Job> jobs, Deadline deadline)
      throws IOException {
    return queue.submittedSince(since, jobs, deadline);
  }
}
