package lustreguard.admin;

import lustreguard.admin.fleet.FleetCommand;
import lustreguard.admin.fleet.Surroundings;
import lustreguard.admin.template.TemplateCommand;
import lustreguard.command.CommandLines;
import lustreguard.command.ManualCommand;
import lustreguard.report.ReportCommand;
import lustreguard.time.Clock;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The entry point of the commands that run on the operator's machine. */
@Command(
    name = "lustre-guard-admin",
    mixinStandardHelpOptions = true,
    synopsisSubcommandLabel = "COMMAND",
    description = "Prepares and checks clusters for lustre-guard, from the operator's machine.",
    footer = {"", "Exit status: 0 fine, 1 a finding or a failure, 2 bad usage or input."})
public final class AdminMain {
  private AdminMain() {}

  public static CommandLine commandLine() {
    CommandLine line = new CommandLine(new AdminMain());
    line.addSubcommand(new TemplateCommand());
    line.addSubcommand(FleetCommand.commandLine(Surroundings.ofThisProcess()));
    line.addSubcommand(new ReportCommand(Clock.SYSTEM));
    line.addSubcommand(new ManualCommand());
    shareVersion(CommandLines.configure(line));
    return line;
  }

  /** Each subcommand offers --version, and would print nothing for it. */
  private static void shareVersion(CommandLine parent) {
    for (CommandLine child : parent.getSubcommands().values()) {
      child.getCommandSpec().versionProvider(parent.getCommandSpec().versionProvider());
      shareVersion(child);
    }
  }

  public static void main(String[] args) {
    System.exit(commandLine().execute(args));
  }
}
