package lustreguard.report;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.Optional;
import java.util.TimeZone;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import lustreguard.journal.Log;
import lustreguard.linux.Host;
import lustreguard.settings.Layer;
import lustreguard.settings.Settings;
import lustreguard.settings.SettingsFile;
import lustreguard.state.ReportLocation;
import lustreguard.state.StateDirectory;
import lustreguard.text.Failure;
import lustreguard.text.Text;
import lustreguard.time.Clock;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Needs neither settings nor root, so the operator's machine has it too. */
@Command(
    name = "report",
    mixinStandardHelpOptions = true,
    sortOptions = false,
    description = "Say what the evictions cost, from the records and notes in a report-dir.",
    footer = {"", "Exit status: 0 clean, 1 there was trouble or nothing is known, 2 bad usage."})
public final class ReportCommand implements Callable<Integer> {
  private final Clock clock;

  @Spec private @Nullable CommandSpec spec;

  @Parameters(
      paramLabel = "DIR",
      arity = "0..1",
      description = "The nodes' report-dir, or a copy of it. Default: this node's")
  private @Nullable Path directory;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description = "Leave out what is older: 12h, 2d, yesterday, 18:00 or 2026-03-01T18:00Z.")
  private @Nullable String since;

  @Option(names = "--job", paramLabel = "ID", description = "Say what happened to this job.")
  private @Nullable String job;

  @Option(
      names = "--user",
      paramLabel = "NAME",
      description = "Say what happened to this user's work.")
  private @Nullable String user;

  @Option(names = "--files", description = "Print only the paths to distrust, one a line.")
  private boolean files;

  @Option(
      names = {"-0", "--null"},
      description = "The same, but end each path with a NUL.")
  private boolean nul;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "With no DIR, the settings file that names it.")
  private @Nullable Path config;

  @Option(names = "--rehearsals", description = "Report on the rehearsals, and on nothing else.")
  private boolean rehearsals;

  @Option(
      names = "--as-of",
      paramLabel = "TIME",
      description =
          "Report as at that time, such as when a copy was made. --since counts back from it.")
  private @Nullable String asOf;

  @Option(names = "--json", description = "Print JSON, for scripts.")
  private boolean json;

  @Option(names = "--html", description = "Print one page with charts, which needs no network.")
  private boolean html;

  public ReportCommand(Clock clock) {
    this.clock = clock;
  }

  @Override
  public Integer call() throws IOException {
    files |= nul;
    if (Stream.of(json, html, files).filter(given -> given).count() > 1) {
      throw Failure.usage("give only one of --json, --html and --files");
    }
    ZonedDateTime now = clock.wallTime().atZone(TimeZone.getDefault().toZoneId());
    Optional<Instant> end = time("--as-of", asOf, now);
    Question question =
        new Question(
            directory == null ? ownReportDirectory() : directory,
            time("--since", since, end.map(at -> at.atZone(now.getZone())).orElse(now)),
            end,
            word("--job needs a job's id", job),
            word("--user needs a user's name", user),
            rehearsals,
            now);
    Report report = Report.read(question, clock);
    PrintWriter out = requireNonNull(spec).commandLine().getOut();
    boolean isWhole = true;
    if (files) {
      isWhole = report.printFiles(out, requireNonNull(spec).commandLine().getErr(), nul);
    } else if (json) {
      report.printJson(out);
    } else if (html) {
      report.printPage(out);
    } else {
      report.printText(out);
    }
    out.flush();
    if ((json || html || files) && System.out.checkError()) {
      throw Failure.usage("the report could not be written to its end");
    }
    return report.isClean() && isWhole ? 0 : 1;
  }

  /** Only root may read the settings, so the agent says where it writes. */
  private Path ownReportDirectory() throws IOException {
    Settings settings = new Settings(SettingsFile.read(Optional.ofNullable(config)), new Layer());
    Optional<Path> found = settings.reportDirectory();
    if (found.isEmpty() && Files.exists(settings.stateDirectory().resolve(ReportLocation.FILE))) {
      found =
          new StateDirectory(settings.stateDirectory(), Host.bootId(), Log.SILENT)
              .read(ReportLocation.FILE, ReportLocation.class)
              .map(location -> Path.of(location.directory()));
    }
    return found.orElseThrow(
        () -> Failure.usage("this machine has no report-dir, so give the nodes' as DIR"));
  }

  private static Optional<String> word(String complaint, @Nullable String text) {
    if (text != null && text.isBlank()) {
      throw Failure.usage(complaint);
    }
    return Optional.ofNullable(text).map(String::strip);
  }

  private static Optional<Instant> time(String flag, @Nullable String text, ZonedDateTime now) {
    try {
      return Optional.ofNullable(text).map(typed -> Times.parse(typed, now));
    } catch (IllegalArgumentException e) {
      throw Failure.usage(flag + ": " + Text.reason(e));
    }
  }
}
