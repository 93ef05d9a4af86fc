package lustreguard.scheduler;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import lustreguard.time.Deadline;

/**
 * For a warned job whose exit cannot be held back. Slurm strikes a dependency out as soon as the
 * job has ended, so its dependants are put off, and get theirs back after the requeue. A later
 * start time runs out by itself if the VM goes first, which a hold would not.
 */
record SlurmDependants(SlurmQueue queue) {
  private static final Duration MARGIN = Duration.ofSeconds(30);

  List<Workload.Dependant> putOff(List<ListedJob> jobs, Duration warning, Deadline deadline)
      throws IOException {
    String ids =
        jobs.stream()
            .flatMap(job -> Stream.of(job.id(), job.handle().replaceFirst("_.*", "")))
            .collect(joining("|"));
    Pattern waitsForOne = Pattern.compile(":(" + ids + ")(?!\\d)");
    List<Workload.Dependant> dependants = new ArrayList<>();
    List<String> due = new ArrayList<>();
    for (List<String> row :
        queue.rows(List.of("JobID", "Dependency", "StartTime"), deadline, "--states=PENDING")) {
      if (waitsForOne.matcher(row.get(1)).find()) {
        dependants.add(new Workload.Dependant(row.get(0), row.get(1).replaceAll("\\(\\w*\\)", "")));
        // Its owner's --begin stays.
        if (row.get(2).equals("N/A")) {
          due.add(row.get(0));
        }
      }
    }
    if (!due.isEmpty()) {
      queue.update("StartTime", Map.of("now+" + warning.plus(MARGIN).toSeconds(), due), deadline);
    }
    return dependants;
  }

  /** Returns those that Slurm gave no answer about. One that has started cannot be helped. */
  List<Workload.Dependant> restore(List<Workload.Dependant> dependants, Deadline deadline) {
    Map<String, List<String>> changes = new HashMap<>();
    for (Workload.Dependant job : dependants) {
      changes.computeIfAbsent(job.dependency(), unused -> new ArrayList<>()).add(job.id());
    }
    Set<String> answered = queue.update("Dependency", changes, deadline).keySet();
    return dependants.stream().filter(job -> !answered.contains(job.dependency())).toList();
  }
}
