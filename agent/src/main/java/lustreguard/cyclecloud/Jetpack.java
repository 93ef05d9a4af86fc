package lustreguard.cyclecloud;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import lustreguard.linux.Subprocess;
import lustreguard.record.Destination;
import lustreguard.record.EventRecord;
import lustreguard.record.Outcome;
import lustreguard.time.Clock;
import lustreguard.time.Deadline;

/** The jetpack command. It is only ever asked for single keys: the whole tree holds passwords. */
public record Jetpack(Path home) implements Destination {
  private static final Duration LIMIT = Duration.ofSeconds(20);
  private static final String UNSET = "lustre-guard-unset";

  public boolean isInstalled() {
    return Files.exists(program());
  }

  private Path program() {
    return home.resolve("bin/jetpack");
  }

  Optional<String> config(String key, Clock clock) throws IOException {
    String output =
        Subprocess.run(
                List.of(program().toString(), "config", key, UNSET), Map.of(), clock.after(LIMIT))
            .orThrow("jetpack config");
    // Python's warnings come first.
    String value = output.strip().lines().reduce("", (earlier, later) -> later).strip();
    return Optional.of(value).filter(text -> !Set.of("", UNSET, "None").contains(text));
  }

  @Override
  public String name() {
    return "jetpack";
  }

  /** Below priority medium a line does not show on the cluster's page. */
  @Override
  public void send(EventRecord record, Deadline deadline) throws IOException {
    Outcome outcome = record.outcome();
    String level = !record.hadTrouble() ? "info" : outcome.isGone() ? "warn" : "error";
    List<String> command =
        List.of(
            program().toString(),
            "log",
            record.line(),
            "--level",
            level,
            "--priority",
            outcome.isGone() ? "medium" : "high");
    Subprocess.run(command, Map.of(), deadline).orThrow("jetpack log");
  }
}
