package lustreguard.cli;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.Optional;
import java.util.TimeZone;
import java.util.concurrent.Callable;
import lustreguard.summary.Question;
import lustreguard.summary.Report;
import lustreguard.summary.Times;
import lustreguard.text.Failure;
import lustreguard.text.Text;
import lustreguard.time.Clock;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Takes no settings and needs no root, so the operator's machine has it too. */
@Command(
    name = "report",
    mixinStandardHelpOptions = true,
    sortOptions = false,
    description = "Say what the evictions cost, from the records and notes in a report-dir.",
    footer = {"", "Exit status: 0 clean, 1 there was trouble, 2 bad usage."})
public final class ReportCommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;

  @Parameters(paramLabel = "DIR", description = "The nodes' report-dir, or a copy of it.")
  private @Nullable Path directory;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description = "Leave out what is older: 12h, 2d, yesterday, 18:00 or 2026-03-01T18:00Z.")
  private @Nullable String since;

  @Option(names = "--job", paramLabel = "ID", description = "Say what happened to this job.")
  private @Nullable String job;

  @Option(names = "--rehearsals", description = "Report on the rehearsals, and on nothing else.")
  private boolean rehearsals;

  @Option(
      names = "--as-of",
      paramLabel = "TIME",
      description = "For a copy: when it was made. Nodes that were there then have not vanished.")
  private @Nullable String asOf;

  @Option(names = "--json", description = "Print JSON, for scripts.")
  private boolean json;

  @Option(names = "--html", description = "Print one page with charts, which needs no network.")
  private boolean html;

  @Override
  public Integer call() throws IOException {
    if (json && html) {
      throw Failure.usage("give --json or --html, not both");
    }
    if (job != null && job.isBlank()) {
      throw Failure.usage("--job needs a job's id");
    }
    Clock clock = Clock.SYSTEM;
    ZonedDateTime now = clock.wallTime().atZone(TimeZone.getDefault().toZoneId());
    Question question =
        new Question(
            requireNonNull(directory),
            time("--since", since, now),
            Optional.ofNullable(job).map(String::strip),
            rehearsals,
            time("--as-of", asOf, now).orElse(now.toInstant()),
            now.getZone());
    Report report = Report.read(question, clock);
    PrintWriter out = requireNonNull(spec).commandLine().getOut();
    if (json) {
      report.printJson(out);
    } else if (html) {
      report.printPage(out);
    } else {
      report.printText(out);
    }
    out.flush();
    if ((json || html) && System.out.checkError()) {
      throw Failure.usage("the report could not be written to its end");
    }
    return report.isClean() ? 0 : 1;
  }

  private static Optional<Instant> time(String flag, @Nullable String text, ZonedDateTime now) {
    try {
      return Optional.ofNullable(text).map(typed -> Times.parse(typed, now));
    } catch (IllegalArgumentException e) {
      throw Failure.usage(flag + ": " + Text.reason(e));
    }
  }
}
