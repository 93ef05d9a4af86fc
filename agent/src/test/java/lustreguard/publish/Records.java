package lustreguard.publish;

import java.time.Instant;
import java.util.List;
import lustreguard.events.Event;
import lustreguard.record.EventRecord;
import lustreguard.record.FileSystemReport;
import lustreguard.record.Outcome;
import lustreguard.record.ReleaseReport;
import lustreguard.record.SchedulerReport;

/** Records to send. */
final class Records {
  private Records() {}

  static Event preempt(String id) {
    return new Event(id, "Preempt", "Scheduled", null, List.of("vm"), "", "");
  }

  static EventRecord of(Event event, Outcome outcome) {
    return of(event, outcome, "node", SchedulerReport.NONE, List.of());
  }

  static EventRecord of(
      Event event,
      Outcome outcome,
      String node,
      SchedulerReport jobs,
      List<FileSystemReport> parts) {
    return EventRecord.of(
        event,
        new EventRecord.NodeNames(node.equals("node") ? "vm" : node, node),
        new ReleaseReport(event, outcome, false, Instant.EPOCH, 0, jobs, List.of(), parts));
  }
}
