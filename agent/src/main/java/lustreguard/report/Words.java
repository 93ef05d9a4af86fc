package lustreguard.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import lustreguard.record.NoticeGiven;
import lustreguard.record.SaveFate;
import lustreguard.record.SchedulerReport;
import lustreguard.record.Trouble;
import lustreguard.text.Text;

/** The wording that the text and the page share. */
final class Words {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);
  private static final DateTimeFormatter ZONE = DateTimeFormatter.ofPattern("zzz", Locale.US);

  private Words() {}

  static String number(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  /** "1 node", "5,000 nodes". */
  static String count(long count, String noun) {
    return Text.count(count, noun).replace(count + " ", number(count) + " ");
  }

  /** The verb for that many. */
  static String were(long count) {
    return count == 1 ? "was" : "were";
  }

  static String duration(long millis) {
    return (millis < 0 ? "-" : "") + Text.duration(Duration.ofMillis(Math.abs(millis)));
  }

  /** With the zone's name at that time, since clocks change in the night. */
  static String time(Instant time, ZoneId zone) {
    return TIME.format(time.atZone(zone)) + " " + zone(time.atZone(zone));
  }

  /** To three digits: "0.0125", "12.5", "1,250". */
  static String figure(double value) {
    return value >= 100
        ? number(Math.round(value))
        : new BigDecimal(value, new MathContext(3)).stripTrailingZeros().toPlainString();
  }

  static String zone(ZonedDateTime time) {
    return ZONE.format(time);
  }

  /** "a, b and c". */
  static String list(List<String> items) {
    int last = items.size() - 1;
    return last < 1
        ? String.join("", items)
        : String.join(", ", items.subList(0, last)) + " and " + items.get(last);
  }

  /** "a, b and 7 more". */
  static String some(List<String> items, int most) {
    return items.size() <= most
        ? list(items)
        : String.join(", ", items.subList(0, most))
            + " and "
            + number(items.size() - most)
            + " more";
  }

  /** "Preempt, 29.6 s notice". */
  static String cause(NodeExit exit) {
    Long given = exit.notice().givenMs();
    return exit.cause()
        + (given == null ? "" : given == 0 ? ", no notice" : ", " + duration(given) + " notice");
  }

  /** "job 12", "jobs 12 and 13". */
  static String jobs(List<SchedulerReport.Job> jobs) {
    return (jobs.size() == 1 ? "job " : "jobs ")
        + some(jobs.stream().map(SchedulerReport.Job::label).toList(), 5);
  }

  /** "3 s", or "auto (3 s, and more for a save)". */
  static Optional<String> grace(NodeExit exit) {
    NoticeGiven notice = exit.notice();
    return Optional.ofNullable(notice.graceMs())
        .map(Words::duration)
        .map(
            time ->
                Boolean.TRUE.equals(notice.graceAuto())
                    ? "auto (" + time + ", and more for a save)"
                    : time);
  }

  /** The jobs whose save was cut short, or else the processes. */
  static List<String> cutShort(NodeExit exit) {
    List<String> jobs =
        exit.scheduler().jobs().stream()
            .filter(job -> job.has(SaveFate.CUT_SHORT))
            .map(job -> "job " + job.label())
            .toList();
    return jobs.isEmpty() ? exit.processes().namesOfTheCutShort() : jobs;
  }

  /** What went wrong, or "". */
  static String harm(NodeExit exit) {
    List<String> parts = new ArrayList<>();
    String detail = exit.course().detail();
    if (exit.abandonedBytes() > 0) {
      parts.add(
          "gave up " + Text.bytes(exit.abandonedBytes()) + (detail.isEmpty() ? "" : ": " + detail));
    } else if (!detail.isEmpty()) {
      parts.add(detail);
    }
    if (exit.had(Trouble.LATE)) {
      parts.add("ended " + duration(-exit.spareMs().orElse(0)) + " after the deadline");
    }
    if (exit.had(Trouble.SAVE_CUT_SHORT)) {
      parts.add("cut short the save of " + some(cutShort(exit), 5));
    }
    return String.join("; ", parts);
  }
}
