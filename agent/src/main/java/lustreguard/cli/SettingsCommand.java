package lustreguard.cli;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import lustreguard.linux.MountTable;
import lustreguard.settings.Flags;
import lustreguard.settings.Placement;
import lustreguard.settings.Setting;
import lustreguard.settings.Settings;
import lustreguard.settings.SettingsFile;
import lustreguard.settings.SettingsJson;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Check the settings, and print those in force.")
final class SettingsCommand extends NodeCommand {
  @Option(
      names = "--from-json",
      description =
          "Turn a template's lustre_guard keys, as JSON on standard input, into a settings file. Secrets are printed.")
  private boolean fromJson;

  @Option(names = "--json", description = "Print the settings as JSON.")
  private boolean json;

  @Override
  public Integer call() throws IOException {
    MountTable own = MountTable.own();
    Settings settings =
        settings(
            fromJson ? SettingsJson.read(System.in) : file(),
            Flags.read(line()),
            read -> Placement.ofOutput(read, own));
    Map<Setting, List<String>> values = fromJson ? settings.given() : settings.shown();
    line().getOut().print(json ? SettingsJson.render(values) + "\n" : SettingsFile.render(values));
    line().getOut().flush();
    return 0;
  }
}
