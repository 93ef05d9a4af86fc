package lustreguard.scheduler;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import lustreguard.linux.Subprocess;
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
          "Admin_Comment",
          "Name");

  /** A job as it is now. */
  record Entry(ListedJob job, String state, boolean requeueable, String adminComment) {
    boolean isRunning() {
      return Set.of("RUNNING", "SUSPENDED", "STOPPED", "SIGNALING", "RESIZING").contains(state);
    }

    boolean isPending() {
      return state.equals("PENDING");
    }

    /** It has ended on some nodes, and Slurm does not show how until it has on all. */
    boolean isCompleting() {
      return state.equals("COMPLETING");
    }

    /** By its own exit, and not by anybody's order. */
    boolean hasExited() {
      return Set.of("COMPLETED", "FAILED", "OUT_OF_MEMORY").contains(state);
    }

    boolean wasRequeuedSince(ListedJob earlier) {
      return earlier.restarts() < 0
          ? job.restarts() > 0 && (isPending() || state.startsWith("REQUEUE"))
          : job.restarts() > earlier.restarts();
    }
  }

  List<Entry> on(String node, Deadline deadline) throws IOException {
    return entries(deadline, "--nodelist=" + node);
  }

  /** By id. A job that Slurm has forgotten is missing. */
  Map<String, Entry> of(List<ListedJob> jobs, Deadline deadline) throws IOException {
    String ids = jobs.stream().map(ListedJob::id).collect(joining(","));
    Map<String, Entry> found = new HashMap<>();
    try {
      entries(deadline, "--states=all", "--jobs=" + ids)
          .forEach(entry -> found.put(entry.job().id(), entry));
    } catch (IOException e) {
      if (!Text.reason(e).contains("Invalid job id")) {
        throw e;
      }
    }
    return found;
  }

  private List<Entry> entries(Deadline deadline, String... filters) throws IOException {
    List<Entry> entries = new ArrayList<>();
    for (List<String> row : rows(JOB_FIELDS, deadline, filters)) {
      ListedJob job =
          new ListedJob(
              row.get(0),
              row.get(2),
              row.get(9),
              row.get(1).matches("\\d+_\\d+") ? row.get(1) : "",
              number(row.get(4)),
              number(row.get(5)),
              "",
              false,
              ListedJob.Fate.LEFT_RUNNING);
      boolean requeueable = number(row.get(6)) > 0 && number(row.get(7)) > 0;
      String comment = row.get(8).equals("(null)") ? "" : row.get(8);
      entries.add(new Entry(job, row.get(3), requeueable, comment));
    }
    return entries;
  }

  private static int number(String field) {
    return field.matches("\\d{1,9}") ? Integer.parseInt(field) : -1;
  }

  /** The first field must be the id. A name may hold any text, so a secret word ends each field. */
  List<List<String>> rows(List<String> fields, Deadline deadline, String... filters)
      throws IOException {
    String end = "@" + Long.toHexString(ThreadLocalRandom.current().nextLong()) + "@";
    // Not on the command line, which everybody can read.
    String format = fields.stream().map(field -> field + ":0" + end).collect(joining(","));
    List<String> arguments = new ArrayList<>(List.of("--noheader", "--all"));
    arguments.addAll(List.of(filters));
    List<String> values =
        List.of(
            commands
                .with("SQUEUE_FORMAT2", format)
                .run(deadline, "squeue", arguments)
                .orThrow("squeue")
                .split(end, -1));
    List<List<String>> rows = new ArrayList<>();
    for (int at = 0; at + fields.size() < values.size(); at += fields.size()) {
      List<String> row = new ArrayList<>(values.subList(at, at + fields.size()));
      // Before the id come the last row's end, and any warning that squeue printed.
      row.set(0, row.get(0).substring(row.get(0).lastIndexOf('\n') + 1));
      if (row.get(0).matches("\\d+")) {
        rows.add(row);
      }
    }
    return rows;
  }

  /** Adds the note to each AdminComment that lacks it. Only old versions of Slurm can append. */
  void annotate(Collection<Entry> entries, String note, Deadline deadline) {
    Map<String, List<String>> comments = new HashMap<>();
    for (Entry entry : entries) {
      String earlier = entry.adminComment();
      if (!earlier.contains(note)) {
        comments
            .computeIfAbsent(
                earlier.isEmpty() ? note : earlier + "; " + note, unused -> new ArrayList<>())
            .add(entry.job().handle());
      }
    }
    update("AdminComment", comments, deadline);
  }

  /** Gives each value to its jobs, all at once. Returns the answers that came in time. */
  Map<String, Subprocess.Result> update(
      String key, Map<String, List<String>> jobsByValue, Deadline deadline) {
    Map<String, List<String>> calls = new HashMap<>();
    jobsByValue.forEach(
        (value, jobs) ->
            calls.put(
                value, List.of("update", "JobId=" + String.join(",", jobs), key + "=" + value)));
    return commands.runEach(deadline, "scontrol", calls);
  }
}
