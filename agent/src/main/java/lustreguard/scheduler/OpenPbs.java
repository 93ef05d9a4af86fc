package lustreguard.scheduler;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import lustreguard.linux.ProcessInfo;
import lustreguard.linux.Processes;
import lustreguard.linux.Subprocess;
import lustreguard.time.Deadline;
import lustreguard.work.Crew;
import lustreguard.work.Task;

/** Takes the node offline, and reruns each of its jobs, never by force. */
final class OpenPbs implements Scheduler {
  private static final String NAME = "openpbs";
  // "12.server/0" or "13[4].server/1". A whole array, "13[].server", must not match.
  private static final Pattern JOB =
      Pattern.compile("(\\d+(?:\\[\\d+\\])?(?:\\.[\\w.-]+)?)(?:/.*)?");
  private static final Pattern ANSWER = Pattern.compile("answer (\\d+) (\\S+)");
  // qrerun returns only when its job has ended, so each job has its own, and one thread has all.
  private static final String RERUN_EACH =
      "for job; do { \"$0\" \"$job\" >/dev/null 2>&1; echo \"answer $? $job\"; } & done; wait";
  // The server's own limit is 45 s, unless the site has changed it.
  private static final Duration LONGEST_RERUN = Duration.ofMinutes(5);

  private final Commands commands;
  private final String node;
  private final Crew crew;
  private final Map<String, Boolean> answers = new ConcurrentHashMap<>();
  private volatile List<String> listed = List.of();
  private volatile boolean isRerunning;

  OpenPbs(Commands commands, String node, Crew crew) {
    this.commands = commands;
    this.node = node;
    this.crew = crew;
  }

  @Override
  public Workload close(Interruption why, Deadline deadline) throws IOException {
    boolean offline = isOffline(show(deadline));
    if (!offline) {
      commands.output(deadline, "pbsnodes", "-o", "-C", why.forNode(), node);
    }
    // Read again: a job may have started before the node went offline.
    List<String> ids =
        Arrays.stream(show(deadline).getOrDefault("jobs", "").split(","))
            .map(entry -> JOB.matcher(entry.strip()))
            .filter(Matcher::matches)
            .map(job -> job.group(1))
            .distinct()
            .toList();
    listed = ids;
    return Workload.listed(NAME, true, offline ? "it was offline already" : "", describe(ids, ""));
  }

  @Override
  public List<ListedJob> listAndTell(Interruption why, Deadline deadline) {
    List<String> ids = listed;
    // The server overwrites a job's comment, and takes no message for a subjob.
    Task<String> told =
        askAbout(
            ids.stream().filter(id -> !id.contains("[")).toList(),
            deadline,
            "qmsg",
            "-E",
            why.forJobsOn(node));
    String status = askAbout(ids, deadline, "qstat", "-f", "-w").result(deadline).orElse("");
    told.result(deadline);
    return describe(ids, status);
  }

  /** Its output even if it fails, as it does when one of the jobs has just ended. */
  private Task<String> askAbout(List<String> ids, Deadline deadline, String name, String... first) {
    List<String> arguments = Stream.concat(Stream.of(first), ids.stream()).toList();
    return crew.side()
        .start(() -> ids.isEmpty() ? "" : commands.run(deadline, name, arguments).output());
  }

  /** With -w each value is on one line, so that no job's text can pass for another's. */
  private static List<ListedJob> describe(List<String> ids, String status) {
    Map<String, Map<String, String>> jobs = new HashMap<>();
    for (String part : status.split("(?m)^Job Id: ", -1)) {
      jobs.putIfAbsent(sequenceOf(part.lines().findFirst().orElse("")), attributesIn(part));
    }
    List<ListedJob> described = new ArrayList<>();
    for (String id : ids) {
      Map<String, String> job = jobs.getOrDefault(sequenceOf(id), Map.of());
      described.add(
          ListedJob.of(
              id,
              job.getOrDefault("Job_Owner", "").replaceFirst("@.*", ""),
              job.getOrDefault("Job_Name", ""),
              id.contains("[") ? id : ""));
    }
    return described;
  }

  /** Without the server, whose name one command may give in full and another short. */
  private static String sequenceOf(String id) {
    return id.strip().replaceFirst("\\..*", "");
  }

  /** pbs_mom has other children too, such as its hooks. Its SIGTERM goes to a job's sessions. */
  @Override
  public List<JobStep> steps() throws IOException {
    ProcessTree tree = new ProcessTree(crew, Processes::session);
    Map<String, String> ids = new HashMap<>();
    listed.forEach(id -> ids.put(sequenceOf(id), id));
    List<JobStep> steps = new ArrayList<>();
    for (ProcessInfo mom : tree.daemons(SchedulerKind.OPENPBS.nodeDaemon)) {
      Map<String, List<ProcessInfo>> tasks = new LinkedHashMap<>();
      ProcessTree.ask(
              crew,
              tree.childrenOf(mom),
              child -> Processes.environment(child.pid()).getOrDefault("PBS_JOBID", ""))
          .forEach(
              (child, id) -> tasks.computeIfAbsent(id, unused -> new ArrayList<>()).add(child));
      tasks.remove("");
      tasks.forEach(
          (id, own) ->
              steps.add(
                  tree.step(
                      ids.getOrDefault(sequenceOf(id), id),
                      false,
                      mom,
                      own,
                      tree.withGroups(own))));
    }
    return steps;
  }

  @Override
  public Workload requeue(Workload workload, Interruption why, Deadline deadline)
      throws IOException {
    if (workload.jobs().isEmpty()) {
      return workload;
    }
    List<String> command =
        new ArrayList<>(
            List.of("/bin/sh", "-c", RERUN_EACH, commands.require("qrerun").toString()));
    workload.jobs().forEach(job -> command.add(job.id()));
    Deadline giveUp = deadline.plus(LONGEST_RERUN);
    isRerunning = true;
    Task<Integer> reruns =
        crew.side()
            .start(
                () -> {
                  try {
                    return Subprocess.run(
                        command, commands.environment(), giveUp::hasPassed, this::note);
                  } finally {
                    isRerunning = false;
                  }
                });
    // A refusal comes at once. A job that the agent signalled before its rerun would count as done.
    reruns.result(deadline);
    return confirm(
        workload.withEachJob(job -> job.withFate(ListedJob.Fate.UNCONFIRMED, true)), why, deadline);
  }

  private void note(String line) {
    Matcher answer = ANSWER.matcher(line);
    if (answer.matches()) {
      answers.merge(answer.group(2), answer.group(1).equals("0"), Boolean::logicalOr);
    }
  }

  @Override
  public Workload confirm(Workload workload, Interruption why, Deadline deadline) {
    boolean mayStillAnswer = isRerunning;
    return workload.withEachJob(
        job -> {
          Boolean rerun = answers.get(job.id());
          if (job.fate() != ListedJob.Fate.UNCONFIRMED || (rerun == null && mayStillAnswer)) {
            return job;
          }
          return Boolean.TRUE.equals(rerun)
              ? job.withFate(ListedJob.Fate.REQUEUED, true)
              : job.withFate(ListedJob.Fate.NOT_REQUEUED, false);
        });
  }

  @Override
  public boolean wasClosedByAgent(Deadline deadline) throws IOException {
    Map<String, String> attributes = show(deadline);
    return isOffline(attributes) && attributes.getOrDefault("comment", "").startsWith(MARK);
  }

  @Override
  public void reopen(Deadline deadline) throws IOException {
    commands.output(deadline, "pbsnodes", "-r", "-C", "", node);
  }

  private static boolean isOffline(Map<String, String> attributes) {
    return Arrays.asList(attributes.getOrDefault("state", "").split(",\\s*")).contains("offline");
  }

  private Map<String, String> show(Deadline deadline) throws IOException {
    return attributesIn(commands.output(deadline, "pbsnodes", node));
  }

  private static Map<String, String> attributesIn(String text) {
    Map<String, String> attributes = new HashMap<>();
    for (String line : text.split("\n", -1)) {
      String[] pair = line.split(" = ", 2);
      if (pair.length == 2) {
        // A host with several vnodes lists each one's jobs.
        attributes.merge(pair[0].strip(), pair[1].strip(), (first, second) -> first + "," + second);
      }
    }
    return attributes;
  }
}
