package lustreguard.eviction;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import lustreguard.events.Event;
import lustreguard.journal.Log;
import lustreguard.record.Destination;
import lustreguard.record.EventRecord;
import lustreguard.record.FileList;
import lustreguard.record.NoteDestination;
import lustreguard.record.NoticeGiven;
import lustreguard.record.ReleaseReport;
import lustreguard.record.Trouble;
import lustreguard.record.Underway;
import lustreguard.release.Release;
import lustreguard.release.ReleaseResult;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.Calls;
import org.jspecify.annotations.Nullable;

/** What one eviction tells of itself: its record, and until there is one, that it has begun. */
final class EventRecorder {
  /** Most releases are over by then. Each later note comes at twice the age of the last. */
  private static final Duration SECOND_NOTE = Duration.ofSeconds(1);

  private final Event event;
  private final Moment deadline;
  private final Release release;
  private final Calls calls;
  private final ExternalServices outside;
  private final Log log;
  private final List<NoteDestination> noteDestinations = new ArrayList<>();
  private @Nullable Moment seen;
  private Instant seenAt = Instant.EPOCH;
  private @Nullable Call<Boolean> writing;
  private Duration nextNote = Duration.ZERO;
  private FileList filesNoted = FileList.EMPTY;
  private boolean hasNotedFiles;
  private boolean isOver;

  EventRecorder(
      Event event,
      Moment deadline,
      Release release,
      Calls calls,
      ExternalServices outside,
      Log log) {
    this.event = event;
    this.deadline = deadline;
    this.release = release;
    this.calls = calls;
    this.outside = outside;
    this.log = log;
    for (Destination destination : outside.destinations()) {
      if (destination instanceof NoteDestination notebook) {
        noteDestinations.add(notebook);
      }
    }
  }

  /** Nothing waits for these writes, and one that hangs is the last. */
  void advance(Tick tick, String vmName) {
    if (seen == null) {
      seen = tick.now();
      seenAt = tick.wallTime();
    }
    if (writing != null && writing.isDone()) {
      writing.problem().ifPresent(problem -> log.warn("could not write to report-dir: " + problem));
      writing = null;
    }
    if (noteDestinations.isEmpty() || isOver || writing != null) {
      return;
    }
    Optional<ReleaseResult> announced = release.announcement();
    if (announced.isPresent()) {
      isOver = true;
      // A dry run's record is sent nowhere else.
      if (announced.get().report().dryRun()) {
        EventRecord record = record(vmName, announced.get().report());
        write(notebook -> notebook.write(record));
      }
    } else if (tick.hasReached(seen.plus(nextNote))) {
      nextNote = Collections.max(List.of(SECOND_NOTE, tick.now().since(seen).multipliedBy(2)));
      ReleaseReport report = release.report(tick.now());
      if (!report.dryRun()) {
        Underway underway =
            Underway.of(event, outside.node().apply(vmName), notice(report), report);
        FileList files = release.files(report);
        Optional<FileList> news = Optional.of(files).filter(list -> !list.equals(filesNoted));
        filesNoted = files;
        hasNotedFiles |= !files.isEmpty();
        write(notebook -> notebook.note(underway, news));
      }
    }
  }

  /** Where that outcome's record goes. */
  List<Destination> destinations(ReleaseResult outcome) {
    List<Destination> all = new ArrayList<>(outside.destinations());
    // An empty list still has to replace an earlier one.
    hasNotedFiles |= !outcome.files().isEmpty();
    if (hasNotedFiles) {
      noteDestinations.forEach(notebook -> all.add(notebook.forOpenFiles(outcome.files())));
    }
    return all;
  }

  EventRecord record(String vmName, ReleaseReport report) {
    return EventRecord.of(
        event,
        outside.node().apply(vmName),
        notice(report),
        report,
        requireNonNull(seen).sinceBoot());
  }

  Set<Trouble> troubles(ReleaseReport report) {
    return Trouble.of(report, notice(report));
  }

  private NoticeGiven notice(ReleaseReport report) {
    long grace = release.grace().length().toMillis();
    boolean isAuto = release.grace().isAuto();
    if (event.notBefore() == null && !event.hasStarted()) {
      return new NoticeGiven(null, null, grace, isAuto);
    }
    long left = requireNonNull(seen).until(deadline).toMillis();
    long fromStart = left + Math.max(0, Duration.between(report.startedAt(), seenAt).toMillis());
    // After a restart, an earlier agent was the first to see the event that began the release.
    boolean isCause = event.label().equals(report.event().label());
    return new NoticeGiven(isCause ? fromStart : left, fromStart, grace, isAuto);
  }

  @FunctionalInterface
  private interface Writing {
    void to(NoteDestination notebook) throws IOException;
  }

  private void write(Writing entry) {
    writing =
        calls.start(
            Calls.Lane.SIDE,
            () -> {
              for (NoteDestination notebook : noteDestinations) {
                entry.to(notebook);
              }
              return true;
            });
  }
}
