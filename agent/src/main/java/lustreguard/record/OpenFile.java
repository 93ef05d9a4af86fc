package lustreguard.record;

import static java.util.Objects.requireNonNull;

/**
 * A file that was open for writing as the release began, or during its grace period. The path is
 * its owner's business: it goes to {@code report-dir} alone.
 *
 * @param job the scheduler's id, as the process's environment has it, or ""
 */
public record OpenFile(String path, long uid, String user, String job) {
  public OpenFile {
    requireNonNull(path);
    requireNonNull(user);
    requireNonNull(job);
  }
}
