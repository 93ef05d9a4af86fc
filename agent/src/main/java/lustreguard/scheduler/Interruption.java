package lustreguard.scheduler;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import lustreguard.text.Text;

/**
 * What the scheduler and the jobs' owners are told.
 *
 * @param reason the event, in characters that no scheduler takes for syntax
 */
public record Interruption(String reason, Instant at) {
  public Interruption {
    reason = Text.shorten(reason, 100).replaceAll("[^A-Za-z0-9 _.-]", "_");
  }

  public String forNode() {
    return Scheduler.MARK + " " + reason;
  }

  public String forJobsOn(String node) {
    return "%s interrupted on %s at %s by %s"
        .formatted(Scheduler.MARK, node, at.truncatedTo(ChronoUnit.SECONDS), reason);
  }
}
