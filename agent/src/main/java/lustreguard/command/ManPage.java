package lustreguard.command;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import lustreguard.settings.Flags;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** A command and its subcommands as one page of man(7). picocli's own generator gives AsciiDoc. */
final class ManPage {
  private final StringBuilder page = new StringBuilder();
  // Most of the agent's commands take every setting, so those are listed once.
  private final Map<String, OptionSpec> settings = new LinkedHashMap<>();

  private ManPage() {}

  static String of(CommandLine root) {
    return new ManPage().write(root.getCommandSpec());
  }

  private String write(CommandSpec root) {
    page.append(
        ".TH %s 8 2026 \"%s\"\n"
            .formatted(root.name().toUpperCase(Locale.ROOT), CommandLines.version()[0]));
    page.append(".SH NAME\n").append(root.name()).append(" \\- ");
    text(root.usageMessage().description());
    page.append(".SH SYNOPSIS\n.B ")
        .append(root.name())
        .append("\n.I COMMAND\n.RI [ OPTION ]...\n");
    page.append(".SH COMMANDS\n");
    root.subcommands().values().forEach(this::command);
    if (!settings.isEmpty()) {
      page.append(".SH SETTINGS\n");
      text("Each but --config is also a line of the settings file, without its dashes.");
      settings.values().forEach(this::argument);
    }
    page.append(".SH NOTES\n.nf\n");
    text(root.usageMessage().footer());
    return page.append(".fi\n").toString();
  }

  private void command(CommandLine line) {
    CommandSpec command = line.getCommandSpec();
    if (command.usageMessage().hidden()) {
      return;
    }
    page.append(".SS \"").append(escape(command.qualifiedName())).append("\"\n");
    text(command.usageMessage().description());
    text(command.usageMessage().footer());
    boolean takesSettings = Flags.areDeclaredOn(command);
    if (takesSettings) {
      text("It takes the SETTINGS.");
    }
    command.positionalParameters().forEach(this::argument);
    for (OptionSpec option : command.options()) {
      if (takesSettings && Flags.isSetting(option)) {
        settings.put(option.longestName(), option);
      } else if (!option.hidden() && !option.usageHelp() && !option.versionHelp()) {
        argument(option);
      }
    }
    command.subcommands().values().forEach(this::command);
  }

  private void argument(ArgSpec argument) {
    String name = argument instanceof OptionSpec option ? option.longestName() : "";
    String value = argument.arity().max() > 0 ? argument.paramLabel() : "";
    page.append(
        ".TP\n\\fB%s\\fR%s\\fI%s\\fR\n"
            .formatted(escape(name), name.isEmpty() || value.isEmpty() ? "" : " ", escape(value)));
    text(argument.description());
  }

  private void text(String... lines) {
    for (String line : lines) {
      if (!line.isBlank()) {
        page.append("\\&").append(escape(line)).append('\n');
      }
    }
  }

  private static String escape(String text) {
    return text.replace("\\", "\\e").replace("-", "\\-");
  }
}
