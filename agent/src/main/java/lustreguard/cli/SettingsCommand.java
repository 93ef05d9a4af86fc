package lustreguard.cli;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import lustreguard.linux.MountTable;
import lustreguard.settings.Flags;
import lustreguard.settings.Layer;
import lustreguard.settings.Placement;
import lustreguard.settings.Setting;
import lustreguard.settings.Settings;
import lustreguard.settings.SettingsFile;
import lustreguard.settings.SettingsJson;
import lustreguard.settings.SettingsListing;
import lustreguard.text.Failure;
import lustreguard.text.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Check the settings, and print each with where it came from.")
final class SettingsCommand extends NodeCommand {
  @Option(
      names = "--from-json",
      description =
          "Turn a template's lustre_guard keys, as JSON on standard input, into a settings file. Secrets are printed.")
  private boolean fromJson;

  @Option(names = "--json", description = "Print the settings as JSON.")
  private boolean json;

  @Option(names = "--sources", description = "With --json, give each value with its source.")
  private boolean sources;

  @Option(
      names = "--lenient",
      description = "Only warn of a fault in an output setting, as the agent itself does.")
  private boolean lenient;

  @Override
  public Integer call() throws IOException {
    MountTable own = MountTable.own();
    Layer given = fromJson ? SettingsJson.read(System.in) : file();
    Settings settings = settings(given, Flags.read(line()), read -> Placement.ofState(read, own));
    List<String> faults = settings.outputProblems(own);
    if (!faults.isEmpty() && !lenient) {
      throw Failure.usage(faults);
    }
    faults.forEach(
        fault -> line().getErr().println("lustre-guard: warning: " + Text.escape(fault)));
    Map<Setting, List<String>> values = fromJson ? settings.given() : settings.shown();
    if (fromJson) {
      // Kept in the file, so that the journal and check go on naming the fault.
      given.refused().forEach(values::putIfAbsent);
    }
    if (json && sources) {
      print(SettingsListing.withSources(settings));
    } else if (json) {
      line().getOut().println(SettingsJson.render(values));
    } else {
      line()
          .getOut()
          .print(fromJson ? SettingsFile.render(values) : SettingsListing.text(settings));
    }
    line().getOut().flush();
    return 0;
  }
}
