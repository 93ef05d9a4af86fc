package lustreguard.cli;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import lustreguard.command.CommandLines;
import lustreguard.command.ManualCommand;
import lustreguard.mockazure.EventType;
import lustreguard.report.ReportCommand;
import lustreguard.settings.Durations;
import lustreguard.settings.Flags;
import lustreguard.text.Text;
import lustreguard.time.Clock;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** The entry point of the commands that run on a node. */
@Command(
    name = "lustre-guard",
    mixinStandardHelpOptions = true,
    synopsisSubcommandLabel = "COMMAND",
    description = "Lets go of Lustre before Azure takes the VM away.",
    footer = {
      "",
      "On the operator's machine, lustre-guard-admin has:",
      "  template  Add the project to a cluster template, or say what one lacks.",
      "  fleet     Audit a subscription's clusters, or evict one node on purpose.",
      "",
      "Exit status: 0 fine, 1 a finding or a failure, 2 bad usage or settings."
    })
public final class Main {
  private Main() {}

  /** With only the command that was asked for, so that the agent does not carry the others. */
  static CommandLine commandLine(String wanted) {
    Map<String, Supplier<Object>> commands = new LinkedHashMap<>();
    commands.put("demo", () -> new DemoCommand());
    commands.put("run", () -> new RunCommand());
    commands.put("status", () -> new StatusCommand());
    commands.put("check", () -> new CheckCommand());
    commands.put("release", () -> new ReleaseCommand());
    commands.put("restore", () -> new RestoreCommand());
    commands.put("report", () -> new ReportCommand(Clock.SYSTEM));
    commands.put("simulate", () -> new SimulateCommand());
    commands.put("settings", () -> new SettingsCommand());
    commands.put("test-message", () -> new TestMessageCommand());
    commands.put("hook", () -> new HookCommand());
    commands.put("mount-keys", () -> new MountKeysCommand());
    if (commands.containsKey(wanted)) {
      commands.keySet().retainAll(Set.of(wanted));
    } else {
      commands.put("manual", () -> new ManualCommand());
    }
    CommandLine line = new CommandLine(new Main());
    commands.forEach(
        (name, create) -> {
          CommandLine command = new CommandLine(create.get());
          command
              .getCommandSpec()
              .mixinStandardHelpOptions(true)
              .versionProvider(CommandLines::version)
              .usageMessage()
              .abbreviateSynopsis(true)
              .sortOptions(false)
              .longOptionsMaxWidth(28);
          if (command.getCommand() instanceof NodeCommand) {
            Flags.declare(command);
          }
          line.addSubcommand(name, command);
        });
    line.registerConverter(Duration.class, inOwnWords(Durations::parse));
    line.registerConverter(EventType.class, inOwnWords(EventType::named));
    return CommandLines.configure(line);
  }

  private static <T> ITypeConverter<T> inOwnWords(Function<String, T> parse) {
    return text -> {
      try {
        return parse.apply(text);
      } catch (IllegalArgumentException e) {
        throw new TypeConversionException(Text.reason(e));
      }
    };
  }

  public static void main(String[] args) {
    System.exit(commandLine(args.length == 0 ? "" : args[0]).execute(args));
  }
}
