package lustreguard.state;

import static java.util.Objects.requireNonNull;

/** The agent's {@code report-dir}, for users who may not read its settings. */
public record ReportLocation(String directory) {
  public static final String FILE = "report-dir.json";

  public ReportLocation {
    requireNonNull(directory);
  }
}
