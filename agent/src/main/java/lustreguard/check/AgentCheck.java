package lustreguard.check;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import lustreguard.daemon.Control;
import lustreguard.events.MetadataClient;
import lustreguard.events.PollHealth;
import lustreguard.inventory.Selection;
import lustreguard.linux.MountTable;
import lustreguard.publish.ExposureText;
import lustreguard.publish.Status;
import lustreguard.settings.Endpoint;
import lustreguard.text.Text;
import lustreguard.time.Clock;
import okhttp3.HttpUrl;

/**
 * Whether the agent runs, and hears from Azure.
 *
 * @param metadata empty on a machine that may ask nobody
 * @param endpoint as the settings give it
 */
public record AgentCheck(
    Control control,
    Optional<MetadataClient> metadata,
    Optional<HttpUrl> endpoint,
    boolean isOnAzure,
    List<Path> settingsFiles,
    Clock clock) {
  private static final Duration STALE = Duration.ofSeconds(30);
  private static final String SEE_JOURNAL =
      "systemctl restart lustre-guard; journalctl -u lustre-guard says why it stopped";
  private static final String OPEN_THE_WAY =
      "let root reach the metadata service: look for a firewall rule or a route that blocks it";

  public List<Finding> run(Selection selection, MountTable own) {
    List<Finding> findings = new ArrayList<>();
    Optional<Status> status = Optional.empty();
    try {
      status = control.status();
      findings.add(
          status
              .map(AgentCheck::judgeAgent)
              .orElse(Finding.problem("agent", "the agent is not running", SEE_JOURNAL)));
    } catch (IOException e) {
      findings.add(Finding.problem("agent", Text.reason(e), SEE_JOURNAL));
    }
    findings.add(status.map(found -> judgePolling(found, clock.wallTime())).orElseGet(this::probe));
    status.map(this::judgeSettings).ifPresent(findings::addAll);
    status.map(AgentCheck::judgeExposure).ifPresent(findings::add);
    // The agent goes by the settings as they were when it started.
    Stream.concat(endpoint.stream(), status.map(it -> HttpUrl.get(it.agent().endpoint())).stream())
        .filter(url -> !Endpoint.isAzure(url))
        .findFirst()
        .map(this::judgeStandIn)
        .ifPresent(findings::add);
    status.ifPresent(found -> findings.addAll(judgeGuarded(found, selection, own)));
    return findings;
  }

  /** Elsewhere a stand-in is all that there is to listen to. */
  private Finding judgeStandIn(HttpUrl url) {
    String message = "endpoint is " + url + ", so Azure's own events are not seen";
    String cure =
        "remove the setting when the rehearsal is over, then systemctl restart lustre-guard";
    return isOnAzure
        ? Finding.problem("metadata", message, cure)
        : Finding.warning("metadata", message, cure);
  }

  private static List<Finding> judgeGuarded(Status status, Selection selection, MountTable own) {
    List<String> guarded =
        status.guarded().stream().flatMap(fileSystem -> fileSystem.mountPoints().stream()).toList();
    return own.mounts().stream()
        .filter(mount -> mount.isLustre() && !guarded.contains(mount.point()))
        .filter(mount -> selection.covers(mount.point(), own))
        .map(
            mount ->
                Finding.problem(
                    "mount",
                    "the running agent does not guard "
                        + mount.point()
                        + ", though the settings do",
                    "systemctl restart lustre-guard, which releases nothing"))
        .toList();
  }

  static Finding judgeAgent(Status status) {
    Status.Self agent = status.agent();
    return agent.dryRun()
        ? Finding.problem(
            "agent",
            "the agent is in a dry run, and will release nothing",
            "remove dry-run from the settings, then systemctl restart lustre-guard")
        : Finding.ok("agent", "version " + agent.version() + " is running as pid " + agent.pid());
  }

  /** The other findings are about the files, which the agent read only when it started. */
  private List<Finding> judgeSettings(Status status) {
    long started = status.agent().startedAt().toEpochMilli();
    return settingsFiles.stream()
        .filter(file -> file.toFile().isFile() && file.toFile().lastModified() > started)
        .map(
            file ->
                Finding.warning(
                    "settings",
                    file + " has changed since the agent read it",
                    "systemctl restart lustre-guard, which releases nothing"))
        .toList();
  }

  /** Never a problem: a busy node has much at stake, and is healthy. */
  static Finding judgeExposure(Status status) {
    ExposureText exposure = new ExposureText(status.exposure());
    String message =
        "the shield is " + exposure.shield() + "; at stake in a sudden death: " + exposure.stakes();
    if (exposure.isKnown()) {
      return Finding.ok("shield", message);
    }
    return Finding.warning(
        "shield", message, "see that /sys is mounted, and that Lustre's servers answer");
  }

  static Finding judgePolling(Status status, Instant now) {
    PollHealth polling = status.polling();
    if (polling.problem() != null) {
      return Finding.problem(
          "metadata", "scheduled events cannot be read: " + polling.problem(), OPEN_THE_WAY);
    }
    if (polling.lastSuccess() == null) {
      return Finding.problem(
          "metadata",
          "the first poll has not been answered yet",
          "wait: Azure may take two minutes to switch the service on");
    }
    Duration age = Duration.between(polling.lastSuccess(), now);
    if (age.compareTo(STALE) > 0) {
      return Finding.problem(
          "metadata", "no poll has been answered for " + Text.duration(age), SEE_JOURNAL);
    }
    return status.agent().vmName() != null
        ? Finding.ok("metadata", "polling for events that name " + status.agent().vmName())
        : Finding.problem(
            "metadata",
            "this VM's name is not known, so no event can match it",
            "set vm-name, or see why in journalctl -u lustre-guard");
  }

  private Finding probe() {
    if (metadata.isEmpty()) {
      return Finding.problem(
          "metadata",
          "this is not an Azure VM",
          "try lustre-guard demo, or set endpoint to a simulator's address");
    }
    try {
      return Finding.ok(
          "metadata", "the service answers, and calls this VM " + metadata.get().vmName());
    } catch (IOException e) {
      return Finding.problem(
          "metadata", "the service cannot be reached: " + Text.reason(e), OPEN_THE_WAY);
    }
  }
}
