package lustreguard.scheduler.slurm;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import lustreguard.linux.Subprocess;
import lustreguard.scheduler.Answer;
import lustreguard.scheduler.Commands;
import lustreguard.scheduler.Job;
import lustreguard.text.Text;
import lustreguard.time.Deadline;

/** Reads and changes Slurm's jobs. */
record SlurmQueue(Commands commands) {
  private static final List<String> JOB_FIELDS =
      List.of(
          "JobID",
          "JobArrayID",
          "UserName",
          "State",
          "RestartCnt",
          "NumNodes",
          "Requeue",
          "BatchFlag",
          "HetJobID",
          "Command",
          "Admin_Comment",
          "Name");
  private static final int LONGEST_ROW = 1024 * 1024;
  private static final int IDS_PER_CALL = 2000;
  // What scontrol says of a job that has gone past the change, or of one that can never be made.
  private static final Pattern FINAL =
      Pattern.compile(
          "(?i).*(invalid job id|already (finished|complet)|no longer pending|dependency problem).*");

  List<Job> on(String node, Deadline deadline) throws IOException {
    List<Job> jobs = new ArrayList<>();
    read(JOB_FIELDS, deadline, row -> jobs.add(jobOf(row, false, deadline)), "--nodelist=" + node);
    return jobs;
  }

  /** By id. A job that Slurm has forgotten is missing. */
  Map<String, Job> of(List<Job> jobs, Deadline deadline) throws IOException {
    Set<String> ids = jobs.stream().map(Job::id).collect(toSet());
    // Only these can have exited unhidden, and to ask after each of the others would be slow.
    Set<String> spread =
        jobs.stream()
            .filter(job -> job.nodes() > 1 || job.state() == Job.State.REQUEUEING)
            .map(Job::id)
            .collect(toSet());
    Map<String, Job> found = new HashMap<>();
    try {
      read(
          JOB_FIELDS,
          deadline,
          row -> {
            if (ids.contains(row.get(0))) {
              found.put(row.get(0), jobOf(row, spread.contains(row.get(0)), deadline));
            }
          },
          "--states=all",
          "--jobs=" + String.join(",", ids));
    } catch (IOException e) {
      if (!Text.reason(e).contains("Invalid job id")) {
        throw e;
      }
    }
    return found;
  }

  private Job jobOf(List<String> row, boolean mayGetHeld, Deadline deadline) {
    String leader = number(row.get(8)) > 0 ? row.get(8) : "";
    int nodes = (int) Math.max(0, number(row.get(5)));
    return new Job(
        row.get(0),
        row.get(2),
        row.get(11),
        row.get(1).matches("\\d+_\\d+") ? row.get(1) : "",
        leader,
        stateOf(row.get(0), row.get(3), mayGetHeld && number(row.get(4)) > 0, deadline),
        number(row.get(6)) > 0 && number(row.get(7)) > 0,
        (int) number(row.get(4)),
        leader.isEmpty() ? nodes : nodes + 1,
        Text.shorten(orEmpty(row.get(9)), 4096),
        orEmpty(row.get(10)));
  }

  private Job.State stateOf(String id, String state, boolean mayGetHeld, Deadline deadline) {
    return switch (state) {
      case "RUNNING", "SUSPENDED", "STOPPED", "SIGNALING", "RESIZING", "CONFIGURING" ->
          Job.State.RUNNING;
      case "COMPLETING", "STAGE_OUT" ->
          mayGetHeld && !showIfExpedited(id, deadline).isEmpty()
              ? Job.State.REQUEUEING
              : Job.State.COMPLETING;
      // A job that has been released keeps this state until it runs.
      case "REQUEUE_HOLD" ->
          showIfExpedited(id, deadline).contains(" Priority=0 ")
              ? Job.State.HELD
              : Job.State.QUEUED;
      case "PENDING", "EXPEDITING", "REQUEUED", "REQUEUE_FED", "SPECIAL_EXIT" -> Job.State.QUEUED;
      case "COMPLETED", "FAILED", "OUT_OF_MEMORY" -> Job.State.EXITED;
      default -> Job.State.ENDED;
    };
  }

  /** With --requeue=expedite, Slurm holds a job that fails while its nodes seem well. */
  private String showIfExpedited(String id, Deadline deadline) {
    try {
      String shown = commands.output(deadline, "scontrol", "show", "job", id);
      return shown.contains("ExpeditedRequeue=Yes") ? shown : "";
    } catch (IOException unknown) {
      return "";
    }
  }

  static String orEmpty(String field) {
    return field.equals("(null)") ? "" : field;
  }

  /** -1 unless it is one. */
  static long number(String field) {
    return field.matches("\\d{1,18}") ? Long.parseLong(field) : -1;
  }

  /** Hands over one row at a time, and returns how many were too long. The id must come first. */
  int read(List<String> fields, Deadline deadline, Consumer<List<String>> rows, String... filters)
      throws IOException {
    RowReader reader = new RowReader(fields.size(), rows);
    List<String> arguments = new ArrayList<>(List.of("--noheader", "--all"));
    arguments.addAll(List.of(filters));
    commands
        // Not on the command line, which everybody can read.
        .with("SQUEUE_FORMAT2", reader.format(fields))
        .with("SLURM_TIME_FORMAT", "%s")
        .stream(deadline, "squeue", arguments, reader::add)
        .orThrow("squeue");
    return reader.finish();
  }

  /** A name may hold any text, so secret words begin each row and end each field. */
  private static final class RowReader {
    private final String afterId = secret();
    private final String afterField = secret();
    private final int fields;
    private final Consumer<List<String>> rows;
    private final StringBuilder row = new StringBuilder();
    private String id = "";
    private int tooLong;

    RowReader(int fields, Consumer<List<String>> rows) {
      this.fields = fields;
      this.rows = rows;
    }

    String format(List<String> names) {
      return names.stream()
          .map(name -> name + ":0" + (name.equals(names.get(0)) ? afterId : afterField))
          .collect(joining(","));
    }

    void add(String line) {
      int start = line.indexOf(afterId);
      if (start > 0) {
        finish();
        id = line.substring(0, start);
        row.append(line, start + afterId.length(), line.length());
      } else if (!id.isEmpty() && row.length() < LONGEST_ROW) {
        row.append('\n').append(line);
      }
    }

    int finish() {
      List<String> values = new ArrayList<>(List.of(id));
      for (int at = 0, end;
          (end = row.indexOf(afterField, at)) >= 0;
          at = end + afterField.length()) {
        values.add(row.substring(at, end));
      }
      if (values.size() == fields) {
        rows.accept(values);
      } else if (!id.isEmpty()) {
        tooLong++;
      }
      id = "";
      row.setLength(0);
      return tooLong;
    }
  }

  static String secret() {
    return "@" + Long.toHexString(ThreadLocalRandom.current().nextLong()) + "@";
  }

  /** Takes each job's settings, and makes one call for all that have the same. */
  Map<String, Answer> update(Map<String, List<String>> changes, Deadline deadline) {
    Map<List<String>, List<String>> jobsByChange = new LinkedHashMap<>();
    changes.forEach(
        (job, change) ->
            jobsByChange.computeIfAbsent(change, unused -> new ArrayList<>()).add(job));
    Map<List<String>, List<String>> calls = new LinkedHashMap<>();
    jobsByChange.forEach(
        (change, jobs) -> {
          for (int at = 0; at < jobs.size(); at += IDS_PER_CALL) {
            List<String> some = jobs.subList(at, Math.min(jobs.size(), at + IDS_PER_CALL));
            Stream<String> start = Stream.of("update", "JobId=" + String.join(",", some));
            calls.put(some, Stream.concat(start, change.stream()).toList());
          }
        });
    Map<String, Answer> answers = new HashMap<>();
    commands
        .runEach(deadline, "scontrol", calls)
        .forEach(
            (jobs, result) ->
                jobs.forEach(
                    job -> answerOf(job, jobs, result).ifPresent(it -> answers.put(job, it))));
    return answers;
  }

  /** scontrol goes on after a job that it cannot change, and names that one. */
  private static Optional<Answer> answerOf(String job, List<String> all, Subprocess.Result result) {
    if (result.succeeded()) {
      return Optional.of(Answer.DONE);
    }
    List<String> complaints = result.output().lines().toList();
    if (complaints.isEmpty() || !complaints.stream().allMatch(FINAL.asMatchPredicate())) {
      return Optional.empty();
    }
    Pattern named = Pattern.compile("\\b" + Pattern.quote(job) + "(\\b|_)");
    return Optional.of(
        all.size() == 1 || named.matcher(result.output()).find() ? Answer.REFUSED : Answer.DONE);
  }
}
