package lustreguard.cli;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import lustreguard.events.PollHealth;
import lustreguard.publish.ExposureText;
import lustreguard.publish.Status;
import lustreguard.record.ReleaseReport;
import lustreguard.state.Progress;
import lustreguard.text.JsonCodec;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Show what the agent has seen and done. Exits 1 if it is not running.")
final class StatusCommand extends NodeCommand {
  @Option(names = "--json", description = "Print the status as JSON.")
  private boolean json;

  @Override
  public Integer call() throws IOException {
    Wiring wiring = new Wiring(settings(), CLOCK, openJournal());
    Optional<Status> status = wiring.control().status();
    Optional<ReleaseReport> release = wiring.savedState().progress().map(Progress::report);
    if (json) {
      Map<String, @Nullable Object> all =
          new LinkedHashMap<>(Map.of("running", status.isPresent()));
      if (status.isPresent()) {
        all.putAll(JsonCodec.EXACT.mapFrom(JsonCodec.EXACT.asString(status.get())));
      }
      all.put("release", release.orElse(null));
      print(all);
    } else {
      status.ifPresentOrElse(this::describe, () -> row("Agent", "not running"));
      row(
          "Release",
          release
              .map(
                  report ->
                      report.event().label()
                          + " at "
                          + time(report.startedAt())
                          + ": "
                          + report.summary())
              .orElse("none"));
    }
    return status.isPresent() ? 0 : 1;
  }

  private void describe(Status status) {
    Status.Self agent = status.agent();
    PollHealth polling = status.polling();
    row(
        "Agent",
        "running since "
            + time(agent.startedAt())
            + ", version "
            + agent.version()
            + ", pid "
            + agent.pid()
            + (agent.dryRun() ? ", dry run" : ""));
    row("VM", requireNonNullElse(agent.vmName(), "not known yet"));
    row(
        "Polling",
        agent.endpoint()
            + ": "
            + polling.successes()
            + " answered, "
            + polling.failures()
            + " failed"
            + (polling.lastSuccess() == null
                ? ""
                : ", last answer at " + time(polling.lastSuccess()))
            + (polling.problem() == null ? "" : "; failing now: " + polling.problem()));
    rows(
        "Guarding",
        status.guarded(),
        guarded ->
            String.join(", ", guarded.mountPoints())
                + " ("
                + guarded.type()
                + ", "
                + guarded.source()
                + ")");
    ExposureText exposure = new ExposureText(status.exposure());
    row("Shield", exposure.shield());
    row("At stake", exposure.stakes());
    rows(
        "Events",
        status.events(),
        listed ->
            listed.event().label()
                + ", "
                + listed.status()
                + listed.event().due().map(due -> ", due at " + due).orElse("")
                + (listed.acknowledged() ? ", acknowledged" : ""));
  }

  private <T> void rows(String heading, List<T> items, Function<T, String> inWords) {
    if (items.isEmpty()) {
      row(heading, "none");
    }
    items.forEach(item -> row(heading, inWords.apply(item)));
  }

  private void row(String heading, String text) {
    say(String.format("%-9s %s", heading, text));
  }

  private static Instant time(Instant instant) {
    return Instant.ofEpochSecond(instant.getEpochSecond());
  }
}
