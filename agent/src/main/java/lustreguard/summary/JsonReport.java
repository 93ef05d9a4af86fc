package lustreguard.summary;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import lustreguard.record.Closure;
import lustreguard.record.OpenFile;
import lustreguard.record.Outcome;
import org.jspecify.annotations.Nullable;

/** The report for scripts. Its keys are these records' components, so none may be renamed. */
record JsonReport(
    int format,
    boolean clean,
    String headline,
    @Nullable Instant since,
    Instant asOf,
    int releases,
    Map<String, Integer> outcomes,
    Map<String, Long> causes,
    List<Entry> unfinished,
    List<Entry> vanished,
    List<Entry> crashed,
    List<Entry> notReleased,
    List<Entry> noNotice,
    long abandonedBytes,
    List<Job> jobs,
    List<EventTimes> timings,
    List<Entry> rehearsals,
    int running,
    List<Damaged> damaged,
    List<String> advice,
    @Nullable List<Hit> hits) {

  /** One node's going. */
  record Entry(
      String vmName,
      String nodeName,
      String nodeArray,
      String vmSize,
      Instant at,
      String cause,
      String outcome,
      @Nullable Long noticeMs,
      @Nullable Long durationMs,
      long abandonedBytes,
      String detail,
      String file) {
    static Entry of(Departure one) {
      return new Entry(
          one.node().vmName(),
          one.node().nodeName(),
          one.node().nodeArray(),
          one.node().vmSize(),
          one.at(),
          one.cause(),
          one.fate().toString(),
          one.notice().givenMs(),
          one.fate().hasRecord() ? one.durationMs() : null,
          one.abandonedBytes(),
          one.detail(),
          one.file());
    }
  }

  /** One job, as its latest record has it. */
  record Job(
      String id,
      String arrayId,
      String user,
      String name,
      boolean requeued,
      int times,
      Instant lastHit,
      List<String> nodes) {
    static Job of(HitJob hit) {
      Closure.Job job = hit.job();
      return new Job(
          job.id(),
          job.arrayId(),
          job.user(),
          job.name(),
          job.requeued(),
          hit.times(),
          hit.last().at(),
          hit.departures().stream().map(one -> one.node().nodeName()).distinct().toList());
    }
  }

  /** A {@link Timing}. */
  record EventTimes(
      String cause,
      @Nullable Spread noticeMs,
      @Nullable Spread releaseMs,
      @Nullable Spread spareMs,
      long late) {
    static EventTimes of(Timing timing) {
      return new EventTimes(
          timing.cause(),
          timing.notice().orElse(null),
          timing.release().orElse(null),
          timing.spare().orElse(null),
          timing.late());
    }
  }

  /** One node of the job that was asked about. The paths are null if this user may not see them. */
  record Hit(
      Entry node,
      boolean rehearsal,
      List<Closure.Job> jobs,
      @Nullable List<String> openForWriting,
      boolean filesCut,
      List<String> filesGaps) {
    static Hit of(Departure one, JobStory story) {
      return new Hit(
          Entry.of(one),
          one.isRehearsal(),
          story.jobs(one),
          story.unreadFiles(one).isPresent()
              ? null
              : story.files(one).stream().map(OpenFile::path).toList(),
          story.note(one).filter(FileNotes.Note::cut).isPresent(),
          story.note(one).map(FileNotes.Note::gaps).orElse(List.of()));
    }
  }

  static JsonReport of(Summary summary, Optional<JobStory> story) {
    Map<String, Integer> outcomes = new LinkedHashMap<>();
    for (Outcome outcome : Outcome.values()) {
      outcomes.put(outcome.toString(), summary.with(Fate.of(outcome)).size());
    }
    return new JsonReport(
        1,
        summary.isClean(),
        summary.headline(),
        summary.question().since().orElse(null),
        summary.question().now(),
        summary.where(one -> one.fate().hasRecord()).size(),
        outcomes,
        summary.causes(),
        entries(summary.with(Fate.UNFINISHED)),
        entries(summary.with(Fate.VANISHED)),
        entries(summary.with(Fate.CRASHED)),
        entries(summary.where(one -> one.fate().hasRecord() && one.hadTrouble())),
        entries(summary.where(Departure::hadNoNotice)),
        summary.abandonedBytes(),
        summary.jobs().stream().map(Job::of).toList(),
        summary.timings().stream().map(EventTimes::of).toList(),
        entries(summary.rehearsals()),
        summary.running(),
        summary.damaged(),
        Advice.on(summary),
        story
            .map(
                found ->
                    Stream.concat(summary.departures().stream(), summary.rehearsals().stream())
                        .map(one -> Hit.of(one, found))
                        .toList())
            .orElse(null));
  }

  private static List<Entry> entries(List<Departure> departures) {
    return departures.stream().map(Entry::of).toList();
  }
}
