package lustreguard.release;

import java.util.Optional;
import lustreguard.record.FileList;
import lustreguard.record.ReleaseReport;
import lustreguard.work.Call;

/**
 * An outcome, for those who report it and acknowledge.
 *
 * @param number counts from 1
 * @param afterHooks the site's hooks, if any were started for it
 * @param files those that may be incomplete, for report-dir alone
 */
public record ReleaseResult(
    int number, ReleaseReport report, Optional<Call<Boolean>> afterHooks, FileList files) {}
