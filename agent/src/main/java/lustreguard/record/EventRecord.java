package lustreguard.record;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import lustreguard.events.Event;
import lustreguard.text.JsonCodec;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * The evidence of one event, as it leaves the node. Keys may be added without a new format.
 *
 * @param rehearsal a dry run, or an event of the simulator's
 * @param uptimeMs how long the VM had been up; null if that is not known
 * @param abandonedBytes unwritten data that was given up
 * @param text one line that names the event and the node too; chat services show it
 */
public record EventRecord(
    int format,
    String version,
    NodeNames node,
    Event event,
    Outcome outcome,
    boolean dryRun,
    Boolean rehearsal,
    Instant startedAt,
    long durationMs,
    @Nullable Long uptimeMs,
    NoticeGiven notice,
    Long abandonedBytes,
    SchedulerReport scheduler,
    List<Step> steps,
    List<FileSystemReport> fileSystems,
    String summary,
    String text) {
  public static final int FORMAT = 1;

  private static final Pattern UNSAFE = Pattern.compile("^\\.|[^A-Za-z0-9._-]");

  /** What Azure and the scheduler call the node, and what it is. What is not known is "". */
  public record NodeNames(
      String vmName,
      String nodeName,
      String vmId,
      String vmSize,
      String cluster,
      String nodeArray,
      String bootId) {
    public NodeNames {
      requireNonNull(vmName);
      requireNonNull(nodeName);
      vmId = requireNonNullElse(vmId, "");
      vmSize = requireNonNullElse(vmSize, "");
      cluster = requireNonNullElse(cluster, "");
      nodeArray = requireNonNullElse(nodeArray, "");
      bootId = requireNonNullElse(bootId, "");
    }

    public NodeNames(String vmName, String nodeName) {
      this(vmName, nodeName, "", "", "", "", "");
    }
  }

  public EventRecord {
    requireNonNull(node);
    requireNonNull(event);
    requireNonNull(outcome);
    requireNonNull(startedAt);
    requireNonNull(scheduler);
    requireNonNull(summary);
    // A stored record may lack these three keys.
    rehearsal = dryRun || requireNonNullElse(rehearsal, false);
    notice = requireNonNullElseGet(notice, () -> NoticeGiven.byDate(event, startedAt));
    abandonedBytes = requireNonNullElse(abandonedBytes, 0L);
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

  public static EventRecord of(Event event, NodeNames node, ReleaseReport release) {
    return of(event, node, NoticeGiven.byDate(event, release.startedAt()), release, null);
  }

  /** The event may be another than the one that began the release, where two overlap. */
  public static EventRecord of(
      Event event,
      NodeNames node,
      NoticeGiven notice,
      ReleaseReport release,
      @Nullable Duration uptime) {
    String summary = release.summary();
    return new EventRecord(
        FORMAT,
        Version.current(),
        node,
        event,
        requireNonNull(release.outcome()),
        release.dryRun(),
        event.isSimulated(),
        release.startedAt(),
        release.durationMs(),
        uptime == null ? null : uptime.toMillis(),
        notice,
        release.abandonedBytes(),
        release.scheduler(),
        release.steps(),
        release.fileSystems(),
        summary,
        line(event, node, summary).replace('<', '(').replace('>', ')'));
  }

  public ReleaseReport release() {
    return new ReleaseReport(
        event, outcome, dryRun, startedAt, durationMs, scheduler, steps, fileSystems);
  }

  public Set<Trouble> troubles() {
    return Trouble.of(release(), notice);
  }

  public boolean hadTrouble() {
    return !troubles().isEmpty();
  }

  public String fileName() {
    return key() + ".json";
  }

  /** What its file and its notes are called. A dry run beside the real agent replaces nothing. */
  public String key() {
    return key(node, event, startedAt) + (dryRun ? "-dry-run" : "");
  }

  static String key(NodeNames node, Event event, Instant startedAt) {
    return key(
        node.vmName(),
        event.id().isEmpty() ? event.type() + "-" + startedAt.toEpochMilli() : event.id());
  }

  /** The names come from outside, so they cannot lead out of the directory or hide the file. */
  public static String key(String vmName, String id) {
    return safe(vmName) + "-" + safe(id);
  }

  private static String safe(String name) {
    return UNSAFE.matcher(Text.shorten(name, 100)).replaceAll("_");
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
