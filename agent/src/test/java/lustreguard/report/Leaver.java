package lustreguard.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import lustreguard.events.Event;
import lustreguard.publish.Activity;
import lustreguard.publish.Author;
import lustreguard.publish.BegunNote;
import lustreguard.publish.NodeNote;
import lustreguard.publish.NoteKind;
import lustreguard.publish.ReportDirectory;
import lustreguard.record.Abandoned;
import lustreguard.record.EventRecord;
import lustreguard.record.FileList;
import lustreguard.record.FileSystemReport;
import lustreguard.record.NoticeGiven;
import lustreguard.record.OpenFile;
import lustreguard.record.Outcome;
import lustreguard.record.ReleaseReport;
import lustreguard.record.SchedulerReport;
import lustreguard.record.Step;
import lustreguard.record.Underway;
import lustreguard.record.Victim;
import lustreguard.text.JsonCodec;
import lustreguard.time.Clock;

/** A made-up node, which writes to a report-dir through the agent's own code. */
final class Leaver {
  static final Instant EVENING = Instant.parse("2026-03-01T18:00:00Z");

  String name;
  String vmName;
  String vmId;
  String boot = "boot-1";
  String array = "htc";
  String size = "Standard_F72s_v2";
  String cause = "Preempt";
  String description = "";
  Instant at = EVENING;
  Long noticeMs = 29_000L;
  long graceMs = 3000;
  boolean graceAuto;
  long askMs = 100;
  long unmountMs = 40;
  long abandonedBytes;
  boolean killed;
  boolean dryRun;
  String cluster = "demo";
  String fate = "";
  long warningMs;
  Duration uptime = Duration.ofHours(2);
  Activity activity = Activity.UNKNOWN;
  String scheduler = "slurm";
  final List<SchedulerReport.Job> jobs = new ArrayList<>();
  final List<String> reasons = new ArrayList<>();
  private final Path directory;

  Leaver(Path directory, String name) {
    this.directory = directory;
    this.name = name;
    vmName = name;
    vmId = "id-" + name;
  }

  Leaver with(Consumer<Leaver> change) {
    change.accept(this);
    return this;
  }

  Leaver after(Duration time) {
    at = EVENING.plus(time);
    return this;
  }

  Leaver running(String id, String user, String jobName, boolean requeued) {
    jobs.add(
        new SchedulerReport.Job(id, requeued, user, jobName, "", "", fate, "", 3_600_000L, null));
    return this;
  }

  private EventRecord.NodeNames node() {
    return new EventRecord.NodeNames(vmName, name, vmId, size, cluster, array, boot);
  }

  private Event event() {
    return noticeMs == null
        ? Event.standingFor(cause)
        : new Event(
            UUID.nameUUIDFromBytes((vmName + cause + at).getBytes(UTF_8)).toString(),
            cause,
            noticeMs == 0 ? "Started" : "Scheduled",
            noticeMs == 0 ? null : at.plusMillis(noticeMs),
            List.of(vmName),
            "Platform",
            description);
  }

  private ReleaseReport report(Outcome outcome, List<Step> steps, long durationMs) {
    List<Victim> victims = new ArrayList<>();
    for (SchedulerReport.Job job : jobs) {
      victims.add(
          new Victim(
              4000 + victims.size(),
              1,
              2001,
              job.user(),
              "solver",
              "open file",
              killed ? "SIGKILL" : "SIGTERM",
              job.fate()));
    }
    FileSystemReport lustre =
        new FileSystemReport(
            "10.0.0.4@tcp:/lustrefs",
            "lustre",
            List.of("/lustre"),
            outcome,
            reasons,
            steps,
            victims,
            abandonedBytes == 0
                ? List.of()
                : List.of(new Abandoned("lustrefs-OST0001", abandonedBytes)));
    return new ReleaseReport(
        event(),
        outcome,
        dryRun,
        at,
        durationMs,
        noticeMs == null ? SchedulerReport.NONE : new SchedulerReport(scheduler, true, "", jobs),
        warningMs == 0
            ? List.of(new Step("scheduler", 0, 60))
            : List.of(new Step("warning", 0, warningMs)),
        List.of(lustre));
  }

  EventRecord record(Outcome outcome) {
    long asked = 60 + warningMs + askMs;
    List<Step> steps =
        List.of(
            new Step("ask", 60 + warningMs, askMs),
            new Step("kill", asked, 5),
            new Step("unmount", asked + 5, unmountMs),
            new Step("prove", asked + 5 + unmountMs, 15));
    return EventRecord.of(
        event(),
        node(),
        new NoticeGiven(noticeMs, noticeMs, graceMs, graceAuto),
        report(outcome, steps, asked + 20 + unmountMs),
        uptime);
  }

  Leaver ends(Outcome outcome) {
    return write(to -> to.write(record(outcome)));
  }

  Leaver isReleased() {
    return ends(Outcome.RELEASED);
  }

  /** As a process on another machine notes it. */
  Leaver begins(long elapsedMs) {
    Underway release =
        Underway.of(
            event(),
            node(),
            new NoticeGiven(noticeMs, noticeMs, graceMs, graceAuto),
            report(null, List.of(), elapsedMs));
    return plant(NoteKind.BEGUN, release.key(), new BegunNote(1, Author.UNKNOWN, release));
  }

  Leaver isRestored() {
    return write(to -> to.noteRestored(vmName, event().id(), at.plusSeconds(60)));
  }

  Leaver hadOpen(OpenFile... files) {
    return noted(new FileList(List.of(files), false, List.of(), false));
  }

  Leaver noted(FileList files) {
    return write(
        to ->
            to.forOpenFiles(files)
                .send(record(Outcome.RELEASED), Clock.SYSTEM.afterMillis(60_000)));
  }

  /** Its agent has run, with Lustre mounted, from one time after the evening began to another. */
  NodeNote presence(Duration from, Duration to, boolean mounted, boolean stopped) {
    return new NodeNote(
        1,
        node(),
        Author.UNKNOWN,
        EVENING.plus(from),
        EVENING.plus(to),
        EVENING.plus(from),
        mounted,
        stopped,
        to.minus(from).toMillis(),
        activity);
  }

  Leaver isThere(Duration from, Duration to) {
    return notes(presence(from, to, true, false));
  }

  Leaver notes(NodeNote note) {
    return write(to -> to.note(note));
  }

  /** Does not wait for the disk, as the agent would. */
  Leaver plant(NoteKind kind, String key, Object note) {
    return write(
        to ->
            Files.writeString(
                Files.createDirectories(directory.resolve(NoteKind.DIRECTORY))
                    .resolve(kind.fileName(key)),
                JsonCodec.COMPACT.asString(note)));
  }

  Leaver plant(EventRecord record) {
    return write(
        to ->
            Files.writeString(
                directory.resolve(record.fileName()), JsonCodec.PRETTY.asString(record)));
  }

  private interface Writing {
    void to(ReportDirectory directory) throws IOException;
  }

  private Leaver write(Writing writing) {
    try {
      writing.to(new ReportDirectory(directory));
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
