package lustreguard.release;

import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import lustreguard.events.Event;
import lustreguard.inventory.FileSystem;
import lustreguard.record.Outcome;
import lustreguard.text.Text;
import lustreguard.time.Budget;
import lustreguard.time.Moment;

/** What the site's hooks are told. */
final class HookEnvironment {
  private HookEnvironment() {}

  static Map<String, String> of(
      Event cause,
      Budget budget,
      List<FileSystem> fileSystems,
      Optional<Outcome> outcome,
      Moment now) {
    Map<String, String> environment = new HashMap<>();
    environment.put("LUSTRE_GUARD_EVENT_TYPE", Text.escape(cause.type()));
    environment.put("LUSTRE_GUARD_EVENT_ID", Text.escape(Text.shorten(cause.id(), 256)));
    environment.put("LUSTRE_GUARD_NOT_BEFORE", cause.due().map(Instant::toString).orElse(""));
    environment.put(
        "LUSTRE_GUARD_SECONDS_LEFT",
        budget.deadline().map(end -> Long.toString(now.until(end).toSeconds())).orElse(""));
    environment.put(
        "LUSTRE_GUARD_GRACE_SECONDS",
        Long.toString(now.until(budget.graceEnd(now)).plusMillis(100).toSeconds()));
    environment.put(
        "LUSTRE_GUARD_MOUNTS",
        fileSystems.stream()
            .flatMap(fileSystem -> fileSystem.mountPoints().stream())
            .distinct()
            .map(Text::escape)
            .collect(joining("\n")));
    outcome.ifPresent(reached -> environment.put("LUSTRE_GUARD_OUTCOME", reached.toString()));
    return environment;
  }
}
