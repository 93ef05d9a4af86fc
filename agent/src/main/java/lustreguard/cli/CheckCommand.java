package lustreguard.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import lustreguard.check.AgentCheck;
import lustreguard.check.ClusterCheck;
import lustreguard.check.DiskCheck;
import lustreguard.check.Finding;
import lustreguard.check.MountCheck;
import lustreguard.check.OutputCheck;
import lustreguard.check.Untried;
import lustreguard.events.AzureVm;
import lustreguard.events.MetadataClient;
import lustreguard.journal.Log;
import lustreguard.linux.MountTable;
import lustreguard.settings.Flags;
import lustreguard.settings.Layer;
import lustreguard.settings.Placement;
import lustreguard.settings.Settings;
import lustreguard.text.Text;
import lustreguard.work.ThreadPools;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description =
        "Say whether this node is protected, and what to do if not. Exits 1 on a problem.")
final class CheckCommand extends NodeCommand {
  @Option(names = "--json", description = "Print the findings as JSON.")
  private boolean json;

  @Override
  public Integer call() throws IOException {
    Layer file = file();
    Settings settings = settings(file, Flags.read(line()), read -> List.of());
    requireRoot();
    List<Finding> findings = examine(settings, file.files());
    List<Untried> untried = Untried.with(settings);
    long problems =
        findings.stream().filter(finding -> finding.level() == Finding.Level.PROBLEM).count();
    if (json) {
      print(
          new TreeMap<>(
                  Map.of("protected", problems == 0, "findings", findings, "untried", untried))
              .descendingMap());
    } else {
      for (Finding finding : findings) {
        row(Text.label(finding.level()), finding.subject(), finding.message());
        if (finding.cure() != null) {
          say(" ".repeat(20) + "To do: " + finding.cure());
        }
      }
      untried.forEach(open -> row("untried", open.subject(), open.message()));
      say(
          problems == 0
              ? "This node is protected."
              : "This node is not fully protected: " + Text.count(problems, "problem") + ".");
    }
    return problems == 0 ? 0 : 1;
  }

  private void row(String level, String subject, String message) {
    say(String.format("%-8s %-10s %s", level, subject, message));
  }

  /** A path on a guarded file system is a problem already, and to try it would hold that. */
  private static List<Finding> tryOutput(Settings settings, MountTable own, ThreadPools pools) {
    OutputCheck check = new OutputCheck(own, pools);
    Predicate<Path> unguarded = path -> !settings.selection().covers(path.toString(), own);
    return Stream.of(
            settings.reportDirectory().filter(unguarded).map(check::ofReportDirectory),
            settings.metricsFile().filter(unguarded).map(check::ofMetricsFile),
            settings.webhookOptions().map(OutputCheck::ofWebhook))
        .flatMap(Optional::stream)
        .flatMap(List::stream)
        .toList();
  }

  private static List<Finding> examine(Settings settings, List<Path> files) throws IOException {
    Wiring wiring = new Wiring(settings, CLOCK, Log.SILENT);
    wiring.node.learn(CLOCK.afterMillis(10_000));
    MountTable own = MountTable.own();
    List<Path> written =
        Stream.of(
                Optional.of(Path.of("/")),
                Optional.of(settings.stateDirectory()),
                Optional.of(settings.jetpackHome()),
                settings.reportDirectory(),
                settings.metricsFile())
            .flatMap(Optional::stream)
            .filter(path -> !settings.selection().covers(path.toString(), own))
            .toList();
    return Stream.of(
            new AgentCheck(
                    wiring.control(),
                    Wiring.endpoint(settings).map(url -> new MetadataClient(url, CLOCK)),
                    settings.endpoint(),
                    AzureVm.isIdentifiedBy(AzureVm.ASSET_TAG_FILE),
                    files,
                    CLOCK)
                .run(settings.selection(), own),
            Stream.concat(
                    Placement.ofState(settings, own).stream(),
                    settings.outputProblems(own).stream())
                .map(
                    problem ->
                        Finding.problem(
                            "settings", problem, "change it, then systemctl restart lustre-guard"))
                .toList(),
            new MountCheck(
                    wiring.kernel(),
                    wiring.savedState(),
                    settings.selection(),
                    Wiring.home(),
                    wiring.pools)
                .run(),
            ClusterCheck.ofJetpack(wiring.node, settings.jetpackHome()),
            ClusterCheck.ofScheduler(wiring.schedulers, CLOCK),
            ClusterCheck.ofSiteHooks(wiring.siteHooks(), wiring.pools),
            tryOutput(settings, own, wiring.pools),
            DiskCheck.of(written, own, wiring.pools))
        .flatMap(List::stream)
        .toList();
  }
}
