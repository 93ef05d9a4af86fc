package lustreguard.record;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import lustreguard.events.Event;
import lustreguard.text.JsonCodec;
import lustreguard.text.Text;

/**
 * The evidence of one event, as it leaves the node. Keys may be added without a new format.
 *
 * @param text one line that names the event and the node too; chat services show it
 */
public record EventRecord(
    int format,
    String version,
    NodeNames node,
    Event event,
    Outcome outcome,
    boolean dryRun,
    Instant startedAt,
    long durationMs,
    Closure scheduler,
    List<Step> steps,
    List<FileSystemReport> fileSystems,
    String summary,
    String text) {
  public static final int FORMAT = 1;

  /** What Azure and the scheduler call the node. */
  public record NodeNames(String vmName, String nodeName) {
    public NodeNames {
      requireNonNull(vmName);
      requireNonNull(nodeName);
    }
  }

  public EventRecord {
    requireNonNull(node);
    requireNonNull(event);
    requireNonNull(outcome);
    requireNonNull(startedAt);
    requireNonNull(scheduler);
    requireNonNull(summary);
    steps = List.copyOf(steps);
    fileSystems = List.copyOf(fileSystems);
  }

  /** Reads a record of any version. Keys that this one does not know are passed over. */
  public static EventRecord parse(byte[] json) throws IOException {
    if (!(JsonCodec.EXACT.anyFrom(json) instanceof Map<?, ?> keys)
        || !Integer.valueOf(FORMAT).equals(keys.get("format"))) {
      throw new IOException("it is not a record of format " + FORMAT);
    }
    try {
      return JsonCodec.EXACT.beanFrom(EventRecord.class, json);
    } catch (IOException | RuntimeException e) {
      throw new IOException("it lacks one of a record's keys, or has a value of the wrong kind", e);
    }
  }

  /** The event may be another than the one that began the release, where two overlap. */
  public static EventRecord of(Event event, NodeNames node, ReleaseReport release) {
    String summary = release.summary();
    return new EventRecord(
        FORMAT,
        Version.current(),
        node,
        event,
        requireNonNull(release.outcome()),
        release.dryRun(),
        release.startedAt(),
        release.durationMs(),
        release.scheduler(),
        release.steps(),
        release.fileSystems(),
        summary,
        line(event, node, summary).replace('<', '(').replace('>', ')'));
  }

  /** The names come from outside, so they cannot lead out of the directory or hide the file. */
  public String fileName() {
    String id = event.id().isEmpty() ? event.type() + "-" + startedAt.toEpochMilli() : event.id();
    return safe(node.vmName()) + "-" + safe(id) + ".json";
  }

  private static String safe(String name) {
    return Text.shorten(name, 100).replaceAll("^\\.|[^A-Za-z0-9._-]", "_");
  }

  /** One line for a person. */
  public String line() {
    return line(event, node, summary);
  }

  private static String line(Event event, NodeNames node, String summary) {
    return Text.escape(
        Text.shorten(
            "lustre-guard: " + event.label() + " on " + node.nodeName() + ": " + summary, 1000));
  }
}
