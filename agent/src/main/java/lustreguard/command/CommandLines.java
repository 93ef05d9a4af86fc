package lustreguard.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.List;
import lustreguard.record.Version;
import lustreguard.text.Failure;
import lustreguard.text.Text;
import picocli.CommandLine;
import picocli.CommandLine.UnmatchedArgumentException;

/** How every command parses its arguments and reports an error. */
public final class CommandLines {
  private CommandLines() {}

  /** Applies the conventions to a command and to the subcommands that it already has. */
  public static CommandLine configure(CommandLine line) {
    line.getCommandSpec().versionProvider(CommandLines::version);
    return line.setOut(new PrintWriter(new OutputStreamWriter(System.out, UTF_8), true))
        .setErr(new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true))
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setParameterExceptionHandler(
            (e, args) -> {
              CommandLine failed = e.getCommandLine();
              complain(failed, List.of(Text.reason(e)));
              UnmatchedArgumentException.printSuggestions(e, failed.getErr());
              failed.getErr().println("See " + failed.getCommandSpec().qualifiedName() + " --help");
              return 2;
            })
        .setExecutionExceptionHandler(
            (e, failed, parsed) -> {
              if (e instanceof Failure failure) {
                complain(failed, failure.lines());
                return failure.status();
              }
              if (e instanceof IOException || e instanceof UncheckedIOException) {
                Throwable cause = e instanceof UncheckedIOException io ? io.getCause() : e;
                complain(failed, List.of(Text.reason(cause == null ? e : cause)));
                return 1;
              }
              throw e;
            });
  }

  public static String[] version() {
    return new String[] {"lustre-guard " + Version.current()};
  }

  private static void complain(CommandLine line, List<String> problems) {
    String program = line.getCommandSpec().root().name();
    problems.forEach(problem -> line.getErr().println(program + ": " + Text.escape(problem)));
    line.getErr().flush();
  }
}
