package lustreguard.admin.fleet.drill;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import lustreguard.record.EventRecord;
import lustreguard.record.FileSystemReport;
import lustreguard.record.Outcome;
import lustreguard.record.SchedulerReport;
import lustreguard.text.JsonCodec;
import lustreguard.text.Text;

/**
 * What the agent wrote about one event.
 *
 * @param json the same as it was written, with any keys that a later agent has added
 */
public record NodeRecord(Path file, EventRecord content, Map<String, Object> json) {
  static NodeRecord of(Path file, byte[] json) throws IOException {
    return new NodeRecord(file, EventRecord.parse(json), JsonCodec.EXACT.mapFrom(json));
  }

  boolean isFor(String eventType) {
    return content.event().is(eventType);
  }

  /**
   * The agent goes on trying after any other outcome, and rewrites the record if it does better.
   */
  boolean isFinal() {
    return content.outcome().isGone();
  }

  /** A node with nothing mounted reports "released" too, but shows no protection at work. */
  public boolean showsRelease() {
    return content.outcome() == Outcome.RELEASED
        && !content.dryRun()
        && !content.fileSystems().isEmpty();
  }

  public List<String> describe(String expectedEvent) {
    List<String> lines = new ArrayList<>();
    String took = Text.duration(Duration.ofMillis(content.durationMs()));
    lines.add(
        "Outcome: %s, %s after %s".formatted(content.outcome(), took, content.event().type()));
    lines.add("  " + content.summary());
    for (FileSystemReport system : content.fileSystems()) {
      lines.add(
          "  %s on %s: %s"
              .formatted(
                  system.source(), String.join(", ", system.mountPoints()), system.outcome()));
      system.reasons().forEach(reason -> lines.add("    " + reason));
    }
    for (SchedulerReport.Job job : content.scheduler().jobs()) {
      lines.add("  job " + job.id() + ": " + (job.requeued() ? "requeued" : "not requeued"));
    }
    lines.add("  record: " + file);
    if (content.fileSystems().isEmpty()) {
      lines.add("Warning: the node had no guarded file system, so the drill proves nothing.");
    }
    if (content.dryRun()) {
      lines.add("Warning: the agent was in a dry run, and released nothing.");
    }
    if (!isFor(expectedEvent)) {
      lines.add("Warning: the node has reported no " + expectedEvent + " event.");
    }
    return lines;
  }
}
