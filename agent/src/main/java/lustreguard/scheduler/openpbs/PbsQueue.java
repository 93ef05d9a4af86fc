package lustreguard.scheduler.openpbs;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import lustreguard.linux.Subprocess;
import lustreguard.scheduler.Commands;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.Submission;
import lustreguard.time.Deadline;

/** Reads OpenPBS's jobs. */
record PbsQueue(Commands commands) {
  private static final Set<String> KEPT =
      Set.of(
          "Job_Name", "Job_Owner", "job_state", "substate", "Rerunable", "run_count", "exec_host");
  // JOB_SUBSTATE_RERUN to JOB_SUBSTATE_RERUN3.
  private static final Set<String> RERUNNING = Set.of("60", "61", "62", "63");
  private static final Pattern GONE = Pattern.compile("qstat: .*(Unknown Job Id|has finished).*");
  private static final DateTimeFormatter SELECTION_TIME =
      DateTimeFormatter.ofPattern("yyyyMMddHHmm.ss").withZone(ZoneOffset.UTC);
  private static final int MOST_SUBMISSIONS = 1000;

  /** By the ids given, in their order. */
  Map<String, Job> of(List<String> ids, Deadline deadline) throws IOException {
    Map<String, Map<String, String>> shown = show(ids, deadline);
    Map<String, Job> jobs = new LinkedHashMap<>();
    for (String id : ids) {
      Map<String, String> job = shown.get(sequenceOf(id));
      if (job != null) {
        jobs.put(id, jobOf(id, job));
      }
    }
    return jobs;
  }

  /** With -w each value is on one line, so that no job's text can pass for another's. */
  private Map<String, Map<String, String>> show(List<String> ids, Deadline deadline)
      throws IOException {
    Map<String, Map<String, String>> jobs = new HashMap<>();
    if (ids.isEmpty()) {
      return jobs;
    }
    AtomicReference<Map<String, String>> current = new AtomicReference<>(new HashMap<>());
    AtomicInteger gone = new AtomicInteger();
    Subprocess.Result result =
        commands.stream(
            deadline,
            "qstat",
            Stream.concat(Stream.of("-f", "-w"), ids.stream()).toList(),
            line -> {
              String[] pair = line.strip().split(" = ", 2);
              if (line.startsWith("Job Id: ")) {
                current.set(
                    jobs.computeIfAbsent(sequenceOf(line.substring(8)), id -> new HashMap<>()));
              } else if (pair.length == 2 && KEPT.contains(pair[0])) {
                requireNonNull(current.get()).putIfAbsent(pair[0], pair[1]);
              } else if (GONE.matcher(line).matches()) {
                gone.incrementAndGet();
              }
            });
    // It also fails when one of the jobs has just ended.
    if (jobs.size() + gone.get() < ids.size()) {
      result.orThrow("qstat");
    }
    return jobs;
  }

  private static Job jobOf(String id, Map<String, String> job) {
    String runs = job.getOrDefault("run_count", "");
    return new Job(
        id,
        userOf(job),
        job.getOrDefault("Job_Name", ""),
        id.contains("[") ? id : "",
        "",
        stateOf(job),
        !job.getOrDefault("Rerunable", "").equals("False"),
        runs.matches("\\d{1,9}") ? Integer.parseInt(runs) : -1,
        (int) hostsOf(job).distinct().count(),
        "",
        "");
  }

  private static String userOf(Map<String, String> job) {
    return job.getOrDefault("Job_Owner", "").replaceFirst("@.*", "");
  }

  /** From "n1/0*2+n2/0", whose first has the script. */
  private static Stream<String> hostsOf(Map<String, String> job) {
    return Arrays.stream(job.getOrDefault("exec_host", "").split("\\+"))
        .filter(chunk -> !chunk.isEmpty())
        .map(PbsQueue::shortName);
  }

  private static String shortName(String host) {
    return host.replaceFirst("[./].*", "").toLowerCase(Locale.ROOT);
  }

  private static Job.State stateOf(Map<String, String> job) {
    if (RERUNNING.contains(job.getOrDefault("substate", ""))) {
      return Job.State.REQUEUEING;
    }
    return switch (job.getOrDefault("job_state", "")) {
      case "R", "S", "U" -> Job.State.RUNNING;
      case "Q", "H", "W", "T" -> Job.State.QUEUED;
      // Once it is exiting, qrerun refuses it.
      default -> Job.State.ENDED;
    };
  }

  /** Without the server, whose name one command may give in full and another short. */
  static String sequenceOf(String id) {
    return id.strip().replaceFirst("\\..*", "");
  }

  List<Submission> submittedSince(Instant since, List<Job> jobs, Deadline deadline)
      throws IOException {
    String users = jobs.stream().map(Job::user).distinct().collect(joining(","));
    List<String> own = jobs.stream().map(job -> sequenceOf(job.id())).toList();
    List<String> recent =
        commands
            .with("TZ", "UTC")
            .output(deadline, "qselect", "-u", users, "-tc.ge." + SELECTION_TIME.format(since))
            .lines()
            .filter(id -> id.matches("\\d\\S*") && !own.contains(sequenceOf(id)))
            .limit(MOST_SUBMISSIONS)
            .toList();
    if (recent.isEmpty()) {
      return List.of();
    }
    Map<String, Map<String, String>> shown =
        show(Stream.concat(recent.stream(), jobs.stream().map(Job::id)).toList(), deadline);
    List<Submission> found = new ArrayList<>();
    for (String id : recent) {
      Map<String, String> job = shown.getOrDefault(sequenceOf(id), Map.of());
      Optional<String> host =
          Optional.of(shortName(job.getOrDefault("Job_Owner", "").replaceFirst(".*@", "")));
      Set<String> beside =
          jobs.stream()
              .map(Job::id)
              .filter(
                  it ->
                      hostsOf(shown.getOrDefault(sequenceOf(it), Map.of()))
                          .findFirst()
                          .equals(host))
              .collect(toSet());
      found.add(new Submission(id, userOf(job), job.getOrDefault("Job_Name", ""), "", 0, beside));
    }
    return found;
  }
}
