package lustreguard.scheduler;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import lustreguard.time.Deadline;

/** Grid Engine's jobs on one host. Only the record and the owners depend on any of this. */
record GridEngineJobs(Commands commands, String node) {
  // The plain listing cuts names short. In this one, no value has a "<" of its own.
  private static final Pattern ELEMENT = Pattern.compile("<(\\w+)>([^<]*)</\\1>");
  private static final List<String> ENTITIES =
      List.of("&lt;", "<", "&gt;", ">", "&quot;", "\"", "&apos;", "'", "&amp;", "&");

  /** The note goes into each job's context, under a name that no earlier eviction has used. */
  List<ListedJob> listAndTell(Interruption why, Deadline deadline) {
    List<ListedJob> jobs = List.of();
    try {
      jobs =
          parse(
              commands.output(deadline, "qstat", "-xml", "-u", "*", "-s", "rs", "-q", "*@" + node));
      if (!jobs.isEmpty()) {
        String name =
            "lustre_guard_" + node.replaceAll("\\W", "_") + "_" + why.at().getEpochSecond();
        String ids =
            jobs.stream()
                .map(job -> job.id().replaceFirst("\\..*", ""))
                .distinct()
                .collect(joining(","));
        commands.run(deadline, "qalter", "-ac", name + "=" + why.forJobsOn(node), ids);
      }
    } catch (IOException e) {
      // qmod names the jobs too.
    }
    return jobs;
  }

  static List<ListedJob> parse(String listing) {
    Map<String, ListedJob> jobs = new LinkedHashMap<>();
    for (String part : listing.split("<job_list", -1)) {
      Map<String, String> values = new HashMap<>();
      ELEMENT.matcher(part).results().forEach(it -> values.put(it.group(1), unescape(it.group(2))));
      String number = values.getOrDefault("JB_job_number", "");
      String task = values.getOrDefault("tasks", "");
      String id = task.isEmpty() ? number : number + "." + task;
      if (id.matches("\\d+(\\.\\d+)?")) {
        jobs.put(
            id,
            ListedJob.of(
                id,
                values.getOrDefault("JB_owner", ""),
                values.getOrDefault("JB_name", ""),
                task.isEmpty() ? "" : id));
      }
    }
    return List.copyOf(jobs.values());
  }

  private static String unescape(String value) {
    String text = value;
    for (int i = 0; i < ENTITIES.size(); i += 2) {
      text = text.replace(ENTITIES.get(i), ENTITIES.get(i + 1));
    }
    return text;
  }
}
