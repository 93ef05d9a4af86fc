package lustreguard.admin.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import lustreguard.admin.JsonOutput;
import lustreguard.admin.fleet.arm.Connection;
import lustreguard.admin.fleet.arm.Evictions;
import lustreguard.admin.fleet.arm.Listings;
import lustreguard.admin.fleet.drill.DrillResult;
import lustreguard.admin.fleet.drill.DrillResult.Stage;
import lustreguard.admin.fleet.drill.NodeRecord;
import lustreguard.admin.fleet.drill.Plan;
import lustreguard.admin.fleet.drill.Planner;
import lustreguard.admin.fleet.drill.RecordWatch;
import lustreguard.admin.fleet.inventory.Node;
import lustreguard.admin.fleet.inventory.Survey;
import lustreguard.text.Failure;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "drill",
    mixinStandardHelpOptions = true,
    sortOptions = false,
    description = {
      "Really evict one node, to see the protection work: a simulated eviction for Spot, a delete"
          + " for a regular scale-set instance.",
      "Shows what it will destroy and asks first."
    })
final class DrillCommand implements Callable<Integer> {
  @Spec CommandSpec spec = CommandSpec.create();

  @Parameters(paramLabel = "NODE", description = "The VM's name, computer name or resource ID.")
  String name = "";

  @Option(names = "--yes", description = "Do not ask.")
  boolean yes;

  @Option(names = "--dry-run", description = "Show what would be destroyed, and stop.")
  boolean dryRun;

  @Option(
      names = "--reports",
      paramLabel = "DIR",
      description = "The nodes' report-dir: wait for the record there, and print the outcome.")
  @Nullable Path reports;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      converter = TimeLimit.class,
      description = "How long to wait for Azure to finish. Default: 30m.")
  Duration timeout = Duration.ofMinutes(30);

  @Option(
      names = "--report-timeout",
      paramLabel = "TIME",
      converter = TimeLimit.class,
      description = "How long to wait for the record after that. Default: 5m.")
  Duration reportTimeout = Duration.ofMinutes(5);

  @Mixin FleetOptions options = new FleetOptions();

  private final Surroundings surroundings;
  private Stage stage = Stage.PLANNED;
  private @Nullable NodeRecord shown;

  DrillCommand(Surroundings surroundings) {
    this.surroundings = surroundings;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (reports != null && !(Files.isDirectory(reports) && Files.isReadable(reports))) {
      throw Failure.usage("--reports " + reports + " is not a directory that you can read");
    }
    try (ProgressLine progress = new ProgressLine(err(), surroundings.terminal());
        Connection connection = options.connect(surroundings, progress);
        Survey survey = new Survey(new Listings(connection), progress)) {
      Plan plan = new Planner(name, options.cluster).plan(survey, connection.target().scope());
      say(progress, plan.describe());
      try {
        if (dryRun) {
          say(progress, List.of("Dry run: nothing was changed."));
          return 0;
        }
        return drill(plan, new Evictions(connection, surroundings.pace().poll()), progress);
      } finally {
        // After a failure too: a script needs to know whether the node was touched.
        if (options.json) {
          progress.clear();
          JsonOutput.print(DrillResult.of(plan, stage, shown), spec.commandLine().getOut());
        }
      }
    }
  }

  private int drill(Plan plan, Evictions evictions, ProgressLine progress)
      throws IOException, InterruptedException {
    Node node = plan.node();
    if (!yes) {
      confirm(node);
    }
    // The question can stand for hours, and an autoscaler reuses names in minutes.
    if (!evictions.vmIdAt(node.address()).equalsIgnoreCase(node.vmId())) {
      throw Failure.of(node.name() + " has become another VM meanwhile; nothing was changed");
    }
    RecordWatch watch = reports == null ? null : new RecordWatch(reports, plan);
    stage = Stage.SENT;
    Evictions.Operation operation =
        node.spot() ? evictions.simulateEviction(node.address()) : evictions.delete(node.address());
    stage = Stage.ACCEPTED;
    say(progress, List.of("Azure accepted the " + (node.spot() ? "eviction." : "delete.")));
    progress.accept("Waiting for Azure to finish");
    try {
      operation.awaitEnd(timeout);
    } catch (Failure failure) {
      // The record may say why a delete drags on.
      if (watch != null) {
        watch.look().ifPresent(found -> show(found, plan, progress));
      }
      throw failure;
    }
    stage = Stage.FINISHED;
    if (!node.spot()) {
      say(progress, List.of(node.name() + " is deleted."));
    }
    if (watch == null) {
      say(progress, List.of("Look for the outcome on the cluster's page in CycleCloud."));
      return 0;
    }
    progress.accept("Waiting for the node's record");
    NodeRecord found = watch.await(reportTimeout, surroundings.pace().poll());
    show(found, plan, progress);
    return found.showsRelease() ? 0 : 1;
  }

  private void confirm(Node node) throws IOException {
    err().print("Destroy " + Text.escape(node.name()) + "? [y/N] ");
    err().flush();
    String answer = new BufferedReader(new InputStreamReader(surroundings.in(), UTF_8)).readLine();
    if (answer == null) {
      err().println();
      throw Failure.of("no answer, so nothing was changed; --yes skips the question");
    }
    if (!answer.strip().matches("(?i)y|yes")) {
      throw Failure.of("cancelled; nothing was changed");
    }
  }

  private void show(NodeRecord found, Plan plan, ProgressLine progress) {
    shown = found;
    say(progress, found.describe(plan.event()));
  }

  /** With --json, standard output is kept for the result. */
  private void say(ProgressLine progress, List<String> lines) {
    progress.clear();
    PrintWriter to = options.json ? err() : spec.commandLine().getOut();
    lines.forEach(line -> to.println(Text.escape(line)));
  }

  private PrintWriter err() {
    return spec.commandLine().getErr();
  }
}
