package lustreguard.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import lustreguard.check.AgentCheck;
import lustreguard.check.ClusterCheck;
import lustreguard.check.DiskCheck;
import lustreguard.check.Finding;
import lustreguard.check.MountCheck;
import lustreguard.events.MetadataClient;
import lustreguard.journal.Log;
import lustreguard.linux.MountTable;
import lustreguard.settings.Endpoint;
import lustreguard.settings.Placement;
import lustreguard.settings.Settings;
import lustreguard.text.Text;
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
    Settings settings = settings();
    requireRoot();
    List<Finding> findings = examine(settings);
    long problems =
        findings.stream().filter(finding -> finding.level() == Finding.Level.PROBLEM).count();
    if (json) {
      print(
          new TreeMap<>(Map.of("protected", problems == 0, "findings", findings)).descendingMap());
    } else {
      for (Finding finding : findings) {
        say(
            String.format(
                "%-8s %-10s %s",
                Text.label(finding.level()), finding.subject(), finding.message()));
        if (finding.cure() != null) {
          say(" ".repeat(20) + "To do: " + finding.cure());
        }
      }
      say(
          problems == 0
              ? "This node is protected."
              : "This node is not fully protected: " + Text.count(problems, "problem") + ".");
    }
    return problems == 0 ? 0 : 1;
  }

  private static List<Finding> examine(Settings settings) throws IOException {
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
                    settings.endpoint().filter(url -> !Endpoint.isAzure(url)),
                    CLOCK)
                .run(),
            Placement.ofOutput(settings, own).stream()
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
                    wiring.crew)
                .run(),
            ClusterCheck.ofJetpack(wiring.node, settings.jetpackHome()),
            ClusterCheck.ofScheduler(wiring.schedulers, CLOCK),
            ClusterCheck.ofSiteHooks(wiring.siteHooks(), wiring.crew),
            DiskCheck.of(written, own, wiring.crew))
        .flatMap(List::stream)
        .toList();
  }
}
