package lustreguard.linux;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import lustreguard.text.Text;

/**
 * Whose a written file is.
 *
 * @param uid -1 if it is not known
 * @param job the scheduler's id, or ""
 */
public record Owner(long uid, String job) {
  public static final Owner UNKNOWN = new Owner(-1, "");

  private static final List<String> JOB_VARIABLES = List.of("SLURM_JOB_ID", "PBS_JOBID", "JOB_ID");

  public boolean isKnown() {
    return uid >= 0;
  }

  /** As the process's environment has it. This can block: it reads the process's memory. */
  static String jobOf(int pid) throws IOException {
    Map<String, String> environment = Processes.environment(pid, Set.copyOf(JOB_VARIABLES));
    return JOB_VARIABLES.stream()
        .map(name -> environment.getOrDefault(name, ""))
        .filter(id -> !id.isEmpty())
        .map(id -> Text.shorten(id, 100))
        .findFirst()
        .orElse("");
  }
}
