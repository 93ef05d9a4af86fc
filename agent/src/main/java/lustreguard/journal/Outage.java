package lustreguard.journal;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Logs a recurring failure once when it begins and once when it ends. */
public final class Outage {
  private final Log log;
  private final String failing;
  private final String recovered;
  private @Nullable String problem;

  public Outage(Log log, String failing, String recovered) {
    this.log = log;
    this.failing = failing;
    this.recovered = recovered;
  }

  public synchronized void down(String reason) {
    if (problem == null) {
      log.warn(failing + ": " + reason);
    }
    problem = reason;
  }

  public synchronized void up() {
    if (problem != null) {
      log.info(recovered);
    }
    problem = null;
  }

  public synchronized Optional<String> problem() {
    return Optional.ofNullable(problem);
  }
}
