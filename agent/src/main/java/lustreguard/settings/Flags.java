package lustreguard.settings;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import lustreguard.text.Text;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The settings as flags. picocli only collects them, so that every problem is told at once. */
public final class Flags {
  private static final String CONFIG = "--config";

  // What a flag without a value yields. picocli would drop an empty string.
  private static final String BARE = " ";

  private Flags() {}

  public static void declare(CommandLine command) {
    command.setUnmatchedArgumentsAllowed(true);
    CommandSpec spec = command.getCommandSpec();
    spec.addOption(
        option(CONFIG, "FILE", BARE, "The settings file. Default: " + SettingsFile.DEFAULT));
    for (Setting setting : Setting.values()) {
      spec.addOption(
          option(
              "--" + setting.key(),
              setting.kind.label,
              setting.kind == Kind.SWITCH ? "true" : BARE,
              setting.help
                  + (setting.kind.isRepeatable() ? " Repeatable." : "")
                  + (setting.fallback.isEmpty() ? "" : " Default: " + setting.fallback)));
    }
  }

  public static boolean areDeclaredOn(CommandSpec command) {
    return command.findOption("--" + Setting.POLL_INTERVAL.key()) != null;
  }

  /** Whether {@link #declare} added it. */
  public static boolean isSetting(OptionSpec option) {
    return option.longestName().equals(CONFIG) || Setting.named(option.longestName()).isPresent();
  }

  private static OptionSpec option(String name, String label, String ifBare, String help) {
    return OptionSpec.builder(name)
        .type(List.class)
        .auxiliaryTypes(String.class)
        .arity("0..1")
        .fallbackValue(ifBare)
        .paramLabel(label)
        .hideParamSyntax(true)
        .description(help)
        .build();
  }

  public static Layer read(CommandLine command) {
    Layer layer = new Layer();
    complainOfUnmatched(command, layer);
    List<String> files = given(command, CONFIG);
    if (files.size() > 1 || files.stream().anyMatch(String::isBlank)) {
      layer.complain(CONFIG + ": needs one file");
    }
    for (Setting setting : Setting.values()) {
      String flag = "--" + setting.key();
      for (String value : given(command, flag)) {
        if (value.isBlank()) {
          layer.complain(setting, flag + ": needs a value");
        }
        boolean relative = setting.kind.isPath(value) && !value.isBlank() && !value.startsWith("/");
        layer.add(setting, relative ? System.getProperty("user.dir") + "/" + value : value, flag);
      }
    }
    return layer;
  }

  public static Optional<Path> configFile(CommandLine command) {
    return given(command, CONFIG).stream()
        .filter(name -> !name.isBlank())
        .findFirst()
        .map(Path::of);
  }

  private static void complainOfUnmatched(CommandLine command, Layer layer) {
    boolean mayBeItsValue = false;
    for (String argument : command.getUnmatchedArguments()) {
      // Values are left out: one may be the webhook's URL.
      String flag = argument.split("=", 2)[0];
      if (flag.startsWith("-")) {
        layer.complain(
            "unknown flag "
                + Text.shorten(BadValue.withoutUrl(flag), 60)
                + "; did you mean "
                + Text.nearest(
                        flag.replaceFirst("-?url$", ""),
                        command.getCommandSpec().optionsMap().keySet())
                    .orElseThrow()
                + "?");
      } else if (!mayBeItsValue) {
        layer.complain(
            "unexpected argument " + Text.quote(Text.shorten(BadValue.withoutUrl(argument), 60)));
      }
      mayBeItsValue = flag.startsWith("-") && flag.equals(argument);
    }
  }

  private static List<String> given(CommandLine command, String flag) {
    return command.getParseResult().matchedOptionValue(flag, List.<String>of());
  }
}
