package lustreguard.report;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import lustreguard.record.EventRecord;
import lustreguard.record.NoticeGiven;
import lustreguard.record.SchedulerReport;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * Cuts what a file says to what an agent could have written, since sums and scales are made of it.
 */
final class Bounds {
  private static final Instant EARLIEST = Instant.parse("2000-01-01T00:00:00Z");
  private static final Instant LATEST = Instant.parse("2200-01-01T00:00:00Z");
  private static final long LONGEST_MS = Duration.ofDays(366).toMillis();
  private static final long MOST_BYTES = 1L << 46;
  private static final int MOST_NODES = 100_000;
  private static final int LONGEST_NAME = 100;

  /** For a figure that cannot be true. */
  static final class Impossible extends IllegalArgumentException {
    Impossible(String what) {
      super("it has an impossible " + what);
    }
  }

  private Bounds() {}

  static void requirePossible(Instant time) {
    if (time.isBefore(EARLIEST) || time.isAfter(LATEST)) {
      throw new Impossible("date");
    }
  }

  static void requirePossible(long millis) {
    if (millis < 0 || millis > LONGEST_MS) {
      throw new Impossible("duration");
    }
  }

  static @Nullable Long millis(@Nullable Long millis) {
    return millis == null ? null : Math.max(0, Math.min(millis, LONGEST_MS));
  }

  static long bytes(long bytes) {
    return Math.max(0, Math.min(bytes, MOST_BYTES));
  }

  /** The few words that recur in every record are kept once. */
  static String word(String text) {
    return Text.shorten(text, LONGEST_NAME).intern();
  }

  static NoticeGiven of(NoticeGiven notice) {
    return new NoticeGiven(
        millis(notice.givenMs()),
        millis(notice.deadlineMs()),
        millis(notice.graceMs()),
        notice.graceAuto());
  }

  static EventRecord.NodeNames of(EventRecord.NodeNames node) {
    return new EventRecord.NodeNames(
        Text.shorten(node.vmName(), LONGEST_NAME),
        Text.shorten(node.nodeName(), LONGEST_NAME),
        Text.shorten(node.vmId(), LONGEST_NAME),
        word(node.vmSize()),
        word(node.cluster()),
        word(node.nodeArray()),
        Text.shorten(node.bootId(), LONGEST_NAME));
  }

  static SchedulerReport of(SchedulerReport schedulerReport) {
    return new SchedulerReport(
        word(schedulerReport.name()),
        schedulerReport.closed(),
        Text.shorten(requireNonNullElse(schedulerReport.note(), ""), 300),
        schedulerReport.jobs().stream().map(Bounds::of).toList());
  }

  private static SchedulerReport.Job of(SchedulerReport.Job job) {
    Integer nodes = job.nodes();
    return new SchedulerReport.Job(
        Text.shorten(job.id(), LONGEST_NAME),
        job.requeued(),
        word(job.user()),
        job.name().intern(),
        job.arrayId(),
        word(job.warning()),
        word(job.fate()),
        word(job.successor()),
        millis(job.ranMs()),
        nodes == null ? null : Math.min(nodes, MOST_NODES));
  }
}
