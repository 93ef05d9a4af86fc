package lustreguard.report;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import lustreguard.record.OpenFile;
import lustreguard.record.Outcome;
import lustreguard.record.SaveFate;
import lustreguard.record.SchedulerReport;
import lustreguard.record.Trouble;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;

/** The report for scripts. Its keys are these records' components, so none may be renamed. */
record JsonReport(
    int format,
    boolean clean,
    String verdict,
    String headline,
    @Nullable String doubt,
    @Nullable Instant since,
    Instant asOf,
    int releases,
    Map<String, Integer> outcomes,
    Map<String, Long> causes,
    List<Entry> unfinished,
    List<Entry> vanished,
    List<Entry> crashed,
    List<Entry> idle,
    List<Entry> notReleased,
    List<Entry> late,
    List<Entry> cutShort,
    List<Entry> restored,
    List<Entry> noNotice,
    long abandonedBytes,
    List<Job> jobs,
    Cost cost,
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
      String file,
      String cluster,
      List<String> jobs,
      @Nullable Long unwrittenBytes,
      List<String> trouble) {
    static Entry of(NodeExit one) {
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
          one.course().detail(),
          one.file(),
          one.node().cluster(),
          one.scheduler().jobs().stream().map(SchedulerReport.Job::label).toList(),
          one.course().unwrittenBytes(),
          one.troubles().stream().sorted().map(Text::label).toList());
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
      List<String> nodes,
      String cluster,
      String warning,
      String fate,
      String successor) {
    static Job of(HitJob hit) {
      SchedulerReport.Job job = hit.job();
      return new Job(
          job.id(),
          job.arrayId(),
          job.user(),
          job.name(),
          hit.last().isRequeued(),
          hit.times(),
          hit.last().exits().get(hit.last().exits().size() - 1).at(),
          hit.exits().stream().map(one -> one.node().nodeName()).distinct().toList(),
          hit.cluster(),
          hit.last().warning().orElse(""),
          hit.last().fate().map(SaveFate::label).orElse(""),
          hit.last().successor().orElse(""));
    }
  }

  /** A {@link Timing}. */
  record EventTimes(
      String cause,
      @Nullable Percentiles noticeMs,
      @Nullable Percentiles releaseMs,
      @Nullable Percentiles spareMs,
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

  /**
   * One node of the job or the user that was asked about. The paths are null if this user may not
   * see them.
   */
  record Hit(
      Entry node,
      boolean rehearsal,
      List<SchedulerReport.Job> jobs,
      @Nullable List<String> openForWriting,
      boolean filesCut,
      List<String> filesGaps) {
    static Hit of(NodeExit one, Optional<FileNotes.Note> note) {
      return new Hit(
          Entry.of(one),
          one.isRehearsal(),
          one.scheduler().jobs(),
          note.flatMap(FileNotes.Note::unread).isPresent()
              ? null
              : note.stream().flatMap(own -> own.files().stream()).map(OpenFile::path).toList(),
          note.filter(FileNotes.Note::cut).isPresent(),
          note.map(FileNotes.Note::gaps).orElse(List.of()));
    }
  }

  static JsonReport of(Summary summary, Optional<OwnerFilter> owner) {
    Map<String, Integer> outcomes = new LinkedHashMap<>();
    for (Outcome outcome : Outcome.values()) {
      outcomes.put(outcome.toString(), summary.with(Fate.of(outcome)).size());
    }
    return new JsonReport(
        1,
        summary.verdict() == Verdict.CLEAN,
        Text.label(summary.verdict()),
        Headline.of(summary),
        summary.doubt().orElse(null),
        summary.question().since().orElse(null),
        summary.question().now(),
        summary.where(one -> one.fate().hasRecord()).size(),
        outcomes,
        summary.causes(),
        entries(summary.with(Fate.UNFINISHED)),
        entries(summary.with(Fate.VANISHED)),
        entries(summary.with(Fate.CRASHED)),
        entries(summary.with(Fate.IDLE)),
        entries(summary.where(one -> one.fate().hasRecord() && one.mayHaveLostData())),
        entries(summary.with(Trouble.LATE)),
        entries(summary.with(Trouble.SAVE_CUT_SHORT)),
        entries(summary.where(NodeExit::restored)),
        entries(summary.where(NodeExit::hadNoNotice)),
        summary.abandonedBytes(),
        summary.jobs().stream().map(Job::of).toList(),
        summary.cost(),
        summary.timings().stream().map(EventTimes::of).toList(),
        entries(summary.rehearsals()),
        summary.running(),
        summary.damaged(),
        Advice.on(summary),
        owner
            .map(
                found ->
                    Stream.concat(summary.exits().stream(), summary.rehearsals().stream())
                        .map(one -> Hit.of(one, found.note(one)))
                        .toList())
            .orElse(null));
  }

  private static List<Entry> entries(List<NodeExit> exits) {
    return exits.stream().map(Entry::of).toList();
  }
}
