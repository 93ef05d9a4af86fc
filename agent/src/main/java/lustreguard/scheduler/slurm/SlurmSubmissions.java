package lustreguard.scheduler.slurm;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import lustreguard.record.SchedulerReport;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.Submission;
import lustreguard.text.Text;
import lustreguard.time.Deadline;

/** Finds what some jobs' owners have submitted lately, and from where. */
record SlurmSubmissions(SlurmQueue queue) {
  private static final List<String> FIELDS =
      List.of(
          "JobID",
          "UserName",
          "Name",
          "Command",
          "SubmitTime",
          "AllocNodes",
          "AllocSID",
          "BatchHost",
          "RestartCnt");
  private static final Pattern HOST = Pattern.compile("\\bNode(?:Addr|HostName)=(\\S+)");

  List<Submission> since(Instant since, List<Job> jobs, Deadline deadline) throws IOException {
    Set<String> ids = jobs.stream().map(Job::id).collect(toSet());
    List<List<String>> own = new ArrayList<>();
    List<List<String>> recent = new ArrayList<>();
    queue.read(
        FIELDS,
        deadline,
        row -> {
          if (ids.contains(row.get(0))) {
            own.add(row);
          } else if (SlurmQueue.number(row.get(4)) >= since.getEpochSecond()
              && row.get(8).equals("0")) {
            // A requeue gives an old job a new time of submission.
            recent.add(row);
          }
        },
        "--states=all",
        "--user=" + jobs.stream().map(Job::user).distinct().collect(joining(",")));
    Map<String, Set<String>> hosts = new HashMap<>();
    List<Submission> found = new ArrayList<>();
    for (List<String> row : recent) {
      Set<String> beside = new HashSet<>();
      for (List<String> job : own) {
        // The session that submitted the job itself is its owner's, and none of the job's.
        if (!job.get(6).equals(row.get(6))
            && hostsOf(job.get(7), hosts, deadline).contains(shortName(row.get(5)))) {
          beside.add(job.get(0));
        }
      }
      found.add(
          new Submission(
              row.get(0),
              row.get(1),
              Text.shorten(row.get(2), SchedulerReport.Job.LONGEST_TEXT),
              SlurmQueue.orEmpty(row.get(3)),
              (int) Math.max(0, SlurmQueue.number(row.get(6))),
              beside));
    }
    return found;
  }

  /** The names that the controller may know a node's host by. */
  private Set<String> hostsOf(String node, Map<String, Set<String>> known, Deadline deadline)
      throws IOException {
    Set<String> names = known.get(node);
    if (names == null) {
      String shown = queue.commands().run(deadline, "scontrol", "show", "node", node).output();
      names =
          Stream.concat(Stream.of(node), HOST.matcher(shown).results().map(host -> host.group(1)))
              .map(SlurmSubmissions::shortName)
              .collect(toSet());
      known.put(node, names);
    }
    return names;
  }

  private static String shortName(String host) {
    return host.matches("[\\d.]+") ? host : host.replaceFirst("\\..*", "").toLowerCase(Locale.ROOT);
  }
}
