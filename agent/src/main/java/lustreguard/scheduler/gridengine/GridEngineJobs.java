package lustreguard.scheduler.gridengine;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import lustreguard.linux.Subprocess;
import lustreguard.scheduler.Answer;
import lustreguard.scheduler.Commands;
import lustreguard.scheduler.Interruption;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.Submission;
import lustreguard.time.Deadline;

/** Grid Engine's jobs on one host. */
record GridEngineJobs(Commands commands, String node) {
  // The plain listing cuts names short. In this one, no value has a "<" of its own.
  private static final Pattern ELEMENT = Pattern.compile("<(\\w+)>([^<]*)</\\1>");
  private static final List<String> ENTITIES =
      List.of("&lt;", "<", "&gt;", ">", "&quot;", "\"", "&apos;", "'", "&amp;", "&");
  private static final Pattern RESCHEDULED =
      Pattern.compile("Pushed rescheduling of (?:job|job-array task|task) (\\d+(?:\\.\\d+)?)");
  private static final Pattern REFUSED =
      Pattern.compile(
          "(\\d+(?:\\.\\d+)?) (?:is|can't|cannot) [^\\n]*(?:restartable|rescheduled|rerunable)");
  private static final Pattern SUBMIT_HOST = Pattern.compile("(?m)^sge_o_host:\\s+([^.\\s]+)");
  private static final int MOST_SUBMISSIONS = 16;

  /** A parallel job counts as on one node where its script is, since no other gets a signal. */
  List<Job> list(Deadline deadline) throws IOException {
    Map<String, Job> jobs = new LinkedHashMap<>();
    for (Map<String, String> values :
        read(
            commands,
            deadline,
            entry -> true,
            "-u",
            "*",
            "-s",
            "rs",
            "-g",
            "t",
            "-q",
            "*@" + node)) {
      String task = values.getOrDefault("tasks", "");
      String id = values.getOrDefault("JB_job_number", "") + (task.isEmpty() ? "" : "." + task);
      boolean isSlave = values.getOrDefault("master", "").equals("SLAVE");
      Job job =
          new Job(
              id,
              values.getOrDefault("JB_owner", ""),
              values.getOrDefault("JB_name", ""),
              task.isEmpty() ? "" : id,
              "",
              Job.State.RUNNING,
              true,
              -1,
              isSlave ? 2 : 1,
              "",
              "");
      if (id.matches("\\d+(\\.\\d+)?") && !(isSlave && jobs.containsKey(id))) {
        jobs.put(id, job);
      }
    }
    return List.copyOf(jobs.values());
  }

  /** The wanted entries of a listing of any length, each as its elements' values. */
  private static List<Map<String, String>> read(
      Commands commands,
      Deadline deadline,
      Predicate<Map<String, String>> wanted,
      String... filters)
      throws IOException {
    List<Map<String, String>> entries = new ArrayList<>();
    Map<String, String> values = new HashMap<>();
    commands.stream(
            deadline,
            "qstat",
            Stream.concat(Stream.of("-xml"), Stream.of(filters)).toList(),
            line -> {
              ELEMENT
                  .matcher(line)
                  .results()
                  .forEach(it -> values.put(it.group(1), unescape(it.group(2))));
              if (line.contains("</job_list>")) {
                if (wanted.test(values)) {
                  entries.add(Map.copyOf(values));
                }
                values.clear();
              }
            })
        .orThrow("qstat");
    return entries;
  }

  private static String unescape(String value) {
    String text = value;
    for (int i = 0; i < ENTITIES.size(); i += 2) {
      text = text.replace(ENTITIES.get(i), ENTITIES.get(i + 1));
    }
    return text;
  }

  /** The note goes into each job's context, under a name that no earlier eviction has used. */
  void tell(List<Job> jobs, Interruption why, Deadline deadline) throws IOException {
    String name = "lustre_guard_" + node.replaceAll("\\W", "_") + "_" + why.at().getEpochSecond();
    String ids = jobs.stream().map(GridEngineJobs::numberOf).distinct().collect(joining(","));
    commands.output(deadline, "qalter", "-ac", name + "=" + why.forJobsOn(node), ids);
  }

  private static String numberOf(Job job) {
    return job.id().replaceFirst("\\..*", "");
  }

  /** qmod exits 0 even for a job that may not be rerun, so its words count. */
  Map<String, Answer> reschedule(List<Job> jobs, Deadline deadline) throws IOException {
    List<String> arguments = Stream.concat(Stream.of("-rj"), jobs.stream().map(Job::id)).toList();
    Subprocess.Result result = commands.run(deadline, "qmod", arguments);
    Map<String, Answer> answers = new HashMap<>();
    REFUSED
        .matcher(result.output())
        .results()
        .forEach(it -> answers.put(it.group(1), Answer.REFUSED));
    RESCHEDULED
        .matcher(result.output())
        .results()
        .forEach(it -> answers.put(it.group(1), Answer.DONE));
    if (answers.isEmpty()) {
      result.orThrow("qmod");
    }
    return answers;
  }

  /** Only the pending ones, and of those only the namesakes, since each costs a command. */
  List<Submission> submittedSince(Instant since, List<Job> jobs, Deadline deadline)
      throws IOException {
    String users = jobs.stream().map(Job::user).distinct().collect(joining(","));
    Set<String> names = jobs.stream().map(Job::name).collect(toSet());
    Set<String> own = jobs.stream().map(GridEngineJobs::numberOf).collect(toSet());
    Set<String> here = jobs.stream().filter(job -> job.nodes() == 1).map(Job::id).collect(toSet());
    String first =
        LocalDateTime.ofInstant(since, ZoneOffset.UTC)
            .withNano(0)
            .format(DateTimeFormatter.ISO_LOCAL_DATE_TIME);
    List<Map<String, String>> recent =
        read(
            commands.with("TZ", "UTC"),
            deadline,
            entry ->
                names.contains(entry.getOrDefault("JB_name", ""))
                    && !entry.getOrDefault("state", "").contains("R")
                    && !own.contains(entry.getOrDefault("JB_job_number", ""))
                    && entry.getOrDefault("JB_submission_time", "").compareTo(first) >= 0,
            "-u",
            users,
            "-s",
            "p");
    List<Submission> found = new ArrayList<>();
    for (Map<String, String> entry : recent.subList(0, Math.min(recent.size(), MOST_SUBMISSIONS))) {
      String id = entry.getOrDefault("JB_job_number", "");
      Matcher host = SUBMIT_HOST.matcher(commands.run(deadline, "qstat", "-j", id).output());
      boolean isFromHere =
          host.find() && host.group(1).equalsIgnoreCase(node.replaceFirst("\\..*", ""));
      found.add(
          new Submission(
              id,
              entry.getOrDefault("JB_owner", ""),
              entry.getOrDefault("JB_name", ""),
              "",
              0,
              isFromHere ? here : Set.of()));
    }
    return found;
  }
}
