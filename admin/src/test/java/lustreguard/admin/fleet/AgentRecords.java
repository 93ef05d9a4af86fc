package lustreguard.admin.fleet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import lustreguard.events.Event;
import lustreguard.publish.ReportDirectory;
import lustreguard.record.EventRecord;
import lustreguard.record.FileSystemReport;
import lustreguard.record.Outcome;
import lustreguard.record.ReleaseReport;
import lustreguard.record.SchedulerReport;
import lustreguard.record.Step;
import lustreguard.time.Clock;

/** Writes records with the agent's own code, so that a change of format fails the drill's tests. */
final class AgentRecords {
  private AgentRecords() {}

  static FileSystemReport scratch(Outcome outcome, String... reasons) {
    return new FileSystemReport(
        "10.0.2.4@tcp:/lustrefs",
        "lustre",
        List.of("/scratch"),
        outcome,
        List.of(reasons),
        List.of(),
        List.of(),
        List.of());
  }

  static void write(
      Path directory, String vmName, String eventType, String eventId, FileSystemReport... parts) {
    Event event = new Event(eventId, eventType, "Scheduled", null, List.of(vmName), "Platform", "");
    ReleaseReport report =
        new ReleaseReport(
            event,
            parts.length == 0 ? Outcome.RELEASED : parts[0].outcome(),
            false,
            Instant.EPOCH,
            420,
            new SchedulerReport("slurm", true, "", List.of(new SchedulerReport.Job("17", true))),
            List.of(new Step("scheduler", 0, 40)),
            List.of(parts));
    try {
      new ReportDirectory(directory)
          .send(
              EventRecord.of(event, new EventRecord.NodeNames(vmName, "node-1"), report),
              Clock.SYSTEM.after(Duration.ofSeconds(2)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
