package lustreguard.publish;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import lustreguard.events.Event;
import lustreguard.events.PollHealth;
import lustreguard.record.Outcome;
import lustreguard.record.ReleaseReport;
import lustreguard.record.Trouble;
import lustreguard.record.Version;
import lustreguard.shield.Exposure;
import lustreguard.text.Text;

/** The agent's status in Prometheus's text format. No label comes from outside. */
public final class Metrics {

  private final StringBuilder text = new StringBuilder();
  private String name = "";

  private Metrics() {}

  public static String render(MetricsSnapshot figures) {
    Metrics metrics = new Metrics();
    metrics.addPolling(figures.status());
    metrics.addExposure(figures.status().exposure());
    metrics.addEvents(figures);
    figures.release().ifPresent(metrics::addRelease);
    return metrics.text.toString();
  }

  private void addPolling(Status status) {
    PollHealth polling = status.polling();
    family("build_info", "gauge", "The agent's version.").sample("version", Version.current(), 1);
    family("dry_run", "gauge", "Whether the agent would release nothing.")
        .sample(status.agent().dryRun() ? 1 : 0);
    family("start_timestamp_seconds", "gauge", "When the agent started.")
        .sample(status.agent().startedAt().getEpochSecond());
    family(
            "last_poll_success_timestamp_seconds",
            "gauge",
            "When scheduled events were last read; 0 if never.")
        .sample(requireNonNullElse(polling.lastSuccess(), Instant.EPOCH).getEpochSecond());
    family("polls_total", "counter", "Polls of scheduled events.")
        .sample(polling.successes() + polling.failures());
    family("poll_failures_total", "counter", "Polls that failed.").sample(polling.failures());
    family("guarded_mounts", "gauge", "Mount points of the guarded file systems.")
        .sample(
            status.guarded().stream()
                .mapToInt(fileSystem -> fileSystem.mountPoints().size())
                .sum());
  }

  /** What cannot be read has no sample, since a 0 would say that nothing is at stake. */
  private void addExposure(Exposure exposure) {
    family("shield_enabled", "gauge", "Whether the shield is on.")
        .sample(exposure.shield() ? 1 : 0);
    Long unwritten = exposure.unwrittenBytes();
    if (unwritten != null) {
      family("unwritten_bytes", "gauge", "What a sudden death would lose.").sample(unwritten);
    }
    Long locked = exposure.lockedObjects();
    if (locked != null) {
      family(
              "locked_objects",
              "gauge",
              "Files and directories that a sudden death would leave locked.")
          .sample(locked);
    }
  }

  private void addEvents(MetricsSnapshot figures) {
    family("events_total", "counter", "Events that named this VM.");
    Event.COUNTED_TYPES.forEach(
        type -> sample("type", type, figures.eventCounts().getOrDefault(type, 0L)));
    family("outcomes_total", "counter", "Evictions whose release reached the outcome.");
    for (Outcome outcome : Outcome.values()) {
      sample("outcome", outcome.toString(), figures.outcomeCounts().getOrDefault(outcome, 0L));
    }
    family("trouble_total", "counter", "Evictions with that kind of trouble.");
    for (Trouble trouble : Trouble.values()) {
      sample("kind", Text.label(trouble), figures.troubleCounts().getOrDefault(trouble, 0L));
    }
    family("acknowledgements_total", "counter", "Events acknowledged since the boot.")
        .sample(figures.acknowledged());
  }

  private void addRelease(ReleaseReport release) {
    family("release_duration_seconds", "gauge", "How long the latest release took.")
        .sample(release.durationMs() / 1000.0);
    Map<String, Long> longest = new LinkedHashMap<>();
    Stream.concat(
            release.steps().stream(),
            release.fileSystems().stream().flatMap(part -> part.steps().stream()))
        .forEach(step -> longest.merge(step.name(), step.durationMs(), Math::max));
    family(
        "release_step_duration_seconds",
        "gauge",
        "How long each step took, on the slowest file system.");
    longest.forEach((step, millis) -> sample("step", step, millis / 1000.0));
  }

  private Metrics family(String suffix, String type, String help) {
    name = "lustre_guard_" + suffix;
    text.append("# HELP " + name + " " + help + "\n# TYPE " + name + " " + type + "\n");
    return this;
  }

  private void sample(Number value) {
    text.append(name + " " + value + "\n");
  }

  private void sample(String label, String labelValue, Number value) {
    text.append(name + "{" + label + "=\"" + labelValue + "\"} " + value + "\n");
  }
}
