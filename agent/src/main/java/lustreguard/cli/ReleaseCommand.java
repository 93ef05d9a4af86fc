package lustreguard.cli;

import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import lustreguard.daemon.ManualRelease;
import lustreguard.daemon.ShutdownRecorder;
import lustreguard.events.Event;
import lustreguard.events.MetadataClient;
import lustreguard.inventory.Selection;
import lustreguard.journal.Journal;
import lustreguard.journal.Log;
import lustreguard.linux.Host;
import lustreguard.linux.Mount;
import lustreguard.linux.MountTable;
import lustreguard.publish.ReportDirectory;
import lustreguard.record.EventRecord;
import lustreguard.record.FileSystemReport;
import lustreguard.record.ReleaseReport;
import lustreguard.release.ReleaseRequest;
import lustreguard.scheduler.Scheduler;
import lustreguard.settings.BadValue;
import lustreguard.settings.Durations;
import lustreguard.settings.Flags;
import lustreguard.settings.Layer;
import lustreguard.settings.Settings;
import lustreguard.text.Text;
import lustreguard.time.Deadline;
import lustreguard.time.GracePeriod;
import lustreguard.time.NoticeTimes;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description =
        "Release the guarded file systems now, without an event. This ends the jobs that use them.")
final class ReleaseCommand extends NodeCommand {
  private static final Duration AFTER_GRACE = Duration.ofSeconds(40);
  private static final Duration NAME_PATIENCE = Duration.ofSeconds(3);

  @Option(
      names = "--sweep",
      description = "If no holder is in sight, kill all ordinary users' processes.")
  private boolean sweep;

  @Option(
      names = "--shutdown",
      description =
          "The system is stopping: leave the scheduler alone, never sweep, and write a record.")
  private boolean shutdown;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "Give up after this long. Default: the grace periods and 40s")
  private @Nullable String timeout;

  @Option(names = "--json", description = "Print the result as JSON.")
  private boolean json;

  @Override
  public Integer call() throws IOException {
    Journal journal = openJournal();
    Layer flags = Flags.read(line());
    Optional<Duration> limit = limit(flags);
    Settings settings =
        shutdown && withoutOutput(flags).isEmpty()
            ? whateverIsUsable(flags, journal)
            : settings(file(), flags, read -> List.of());
    requireRoot();
    Host.detachFromCaller();
    // The shell that started this may be one of the holders.
    Host.ignoreHangUp();

    if (!settings.dryRun()) {
      letGoOfInheritedFiles(settings.selection(), journal);
    }
    Wiring wiring = new Wiring(settings, CLOCK, journal);
    if (!shutdown) {
      wiring.node.learn(CLOCK.after(Scheduler.LIMIT));
    }
    Duration warning = shutdown ? Duration.ZERO : settings.graceCheckpoint().length();
    // With no event there is no notice to share out, so nobody has more than everybody.
    Duration wanted = settings.grace().length();
    Deadline deadline = CLOCK.after(limit.orElse(warning.plus(wanted).plus(AFTER_GRACE)));
    GracePeriod grace =
        GracePeriod.fixed(
            Collections.min(List.of(wanted, deadline.minus(NoticeTimes.RESERVE).remaining())));
    Event cause = Event.standingFor(shutdown ? "Shutdown" : "Manual");
    Optional<ShutdownRecorder> recorder =
        shutdown
            ? wiring.reportDirectory().map(found -> recorder(found, settings, wiring, journal))
            : Optional.empty();
    ManualRelease.Ending ending =
        wiring
            .manualRelease()
            .run(
                new ReleaseRequest(cause, grace, Optional.empty(), !shutdown, sweep && !shutdown),
                deadline,
                begun -> recorder.ifPresent(found -> found.begun(begun)));
    recorder.ifPresent(found -> found.ended(ending));
    ReleaseReport report = ending.report();
    journal.flush();
    if (json) {
      print(report);
    } else {
      describe(report);
    }
    return report.isGone() ? 0 : 1;
  }

  private static ShutdownRecorder recorder(
      ReportDirectory directory, Settings settings, Wiring wiring, Log log) {
    return new ShutdownRecorder(
        directory,
        wiring.store,
        () -> askForNames(settings, wiring),
        settings.grace().length(),
        wiring.pools,
        log);
  }

  /** The host's name stands in if Azure does not say the VM's at once. */
  private static EventRecord.NodeNames askForNames(Settings settings, Wiring wiring) {
    Optional<String> answer =
        Wiring.endpoint(settings)
            .map(
                url ->
                    wiring
                        .pools
                        .side()
                        .start(
                            () -> new MetadataClient(url, CLOCK, wiring.identity::learn).vmName()))
            .flatMap(asking -> asking.result(CLOCK.after(NAME_PATIENCE)));
    return wiring.identity.describe(settings.vmName().or(() -> answer).orElseGet(Host::name));
  }

  /** A redirection, or a file that the shell had open, would make this process the last holder. */
  private static void letGoOfInheritedFiles(Selection selection, Journal journal)
      throws IOException {
    MountTable own = MountTable.own();
    List<String> needed = List.of(Wiring.home().toString(), System.getProperty("java.home"));
    Map<Integer, String> files =
        Host.openFiles(
            path ->
                selection.covers(path, own)
                    && needed.stream().noneMatch(home -> Mount.isWithin(path, home)));
    new TreeSet<>(files.values())
        .forEach(
            path ->
                journal.warn(
                    "closing " + path + ", which is on a file system that is being released"));
    journal.flush();
    for (int fd : files.keySet()) {
      Host.letGoOf(fd);
    }
  }

  private Optional<Duration> limit(Layer flags) {
    try {
      return Optional.ofNullable(timeout).map(Durations::parse);
    } catch (BadValue e) {
      flags.complain("--timeout: " + Text.reason(e));
      return Optional.empty();
    }
  }

  /** Nobody is there to mend the file, and the VM is going down with or without a release. */
  private Settings whateverIsUsable(Layer flags, Log log) {
    Layer file = file();
    file.problems().forEach(problem -> log.warn("going on without " + problem));
    return new Settings(file, flags);
  }

  private void describe(ReleaseReport report) {
    if (report.dryRun()) {
      for (FileSystemReport part : report.fileSystems()) {
        part.victims().forEach(victim -> say(part.label() + ": " + victim.describe()));
      }
    }
    // At shutdown standard output is the journal too, which has the summary already.
    if (!shutdown || !report.isGone()) {
      say(report.summary());
    }
  }
}
