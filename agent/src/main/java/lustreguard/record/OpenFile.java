package lustreguard.record;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * A file that a release may have left incomplete. The path is its owner's business: it goes to
 * {@code report-dir} alone.
 *
 * @param uid -1 if it is not known, and the user is "" then
 * @param job the scheduler's id, as the process's environment has it, or ""
 * @param closed whether its writer had finished with it; null if a stored note does not say
 * @param fid Lustre's identifier, which outlasts a rename by another client, or ""; null likewise
 */
public record OpenFile(
    String path,
    long uid,
    String user,
    String job,
    @Nullable Boolean closed,
    @Nullable String fid) {
  public OpenFile {
    requireNonNull(path);
    requireNonNull(user);
    requireNonNull(job);
  }
}
