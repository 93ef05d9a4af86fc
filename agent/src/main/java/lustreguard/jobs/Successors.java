package lustreguard.jobs;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.Submission;

/** Finds the job that a job has submitted on its signal, to go on with its work. */
final class Successors {
  private Successors() {}

  /**
   * By the id of the job that it succeeds. To take another job for one would lose work, so it must
   * have come from the job itself, and have its name or its script.
   */
  static Map<String, String> among(List<Submission> submissions, List<NodeJob> jobs) {
    Map<String, String> found = new HashMap<>();
    for (NodeJob job : jobs) {
      submissions.stream()
          .filter(other -> !found.containsValue(other.id()))
          .filter(other -> isFrom(other, job) && isLike(other, job.facts()))
          .findFirst()
          .ifPresent(successor -> found.put(job.id, successor.id()));
    }
    return found;
  }

  private static boolean isFrom(Submission other, NodeJob job) {
    if (other.session() != 0
        && job.steps.stream().anyMatch(step -> step.session() == other.session())) {
      return true;
    }
    return (other.session() == 0 || job.script().isEmpty())
        && other.besideScriptOf().contains(job.id);
  }

  private static boolean isLike(Submission other, Job job) {
    return other.user().equals(job.user())
        && (other.name().equals(job.name())
            // As "$0", which is slurmd's copy.
            || scriptOf(other.command())
                .matches(".*/job0*" + Pattern.quote(job.id()) + "/slurm_script")
            || (!job.command().isEmpty()
                && scriptOf(other.command()).equals(scriptOf(job.command()))));
  }

  /** Some versions of Slurm add its arguments. */
  private static String scriptOf(String command) {
    return command.split(" ", 2)[0];
  }
}
