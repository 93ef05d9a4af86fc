package lustreguard.time;

import static lustreguard.time.NoticeTimes.AFTER_A_LONG_WARNING;
import static lustreguard.time.NoticeTimes.AFTER_THE_LAST_RPC;
import static lustreguard.time.NoticeTimes.DATE_RESOLUTION;
import static lustreguard.time.NoticeTimes.EARLIEST_GIVING_UP;
import static lustreguard.time.NoticeTimes.FLUSH_MARGIN;
import static lustreguard.time.NoticeTimes.GIVING_UP;
import static lustreguard.time.NoticeTimes.JETPACK_POLLS_WITHIN;
import static lustreguard.time.NoticeTimes.LAST_RECORD;
import static lustreguard.time.NoticeTimes.OTHER_GRACE;
import static lustreguard.time.NoticeTimes.PACED_BACKLOG;
import static lustreguard.time.NoticeTimes.PACING_BEGINS;
import static lustreguard.time.NoticeTimes.PREEMPT_GRACE;
import static lustreguard.time.NoticeTimes.PROOF_PATIENCE;
import static lustreguard.time.NoticeTimes.RECORD_DELIVERY;
import static lustreguard.time.NoticeTimes.REPORTING_HURRIES;
import static lustreguard.time.NoticeTimes.REQUEUE_BEFORE_ACKNOWLEDGEMENT;
import static lustreguard.time.NoticeTimes.REQUEUE_BEFORE_RECORD;
import static lustreguard.time.NoticeTimes.REQUEUE_BEFORE_UNMOUNT;
import static lustreguard.time.NoticeTimes.RESERVE;
import static lustreguard.time.NoticeTimes.RPC_WINDOW_SHORTENS;
import static lustreguard.time.NoticeTimes.RPC_WINDOW_STAYS_SHORT;
import static lustreguard.time.NoticeTimes.SHORT_FLUSH;
import static lustreguard.time.NoticeTimes.WARNING;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import lustreguard.scheduler.Scheduler;
import org.junit.jupiter.api.Test;

class NoticeTimesTest {
  // Azure's least notice for a Preempt, and for a Terminate.
  private static final Duration SPOT_NOTICE = Duration.ofSeconds(30);
  private static final Duration TERMINATE_NOTICE = Duration.ofMinutes(5);
  // With this much, all that a job has written is promised to arrive.
  private static final Duration PROMISED_NOTICE = Duration.ofSeconds(6);

  @Test
  void theStepsBeforeTheDeadlineComeInOrder() {
    assertThat(
            List.of(
                FLUSH_MARGIN,
                LAST_RECORD,
                GIVING_UP,
                RESERVE,
                RPC_WINDOW_STAYS_SHORT,
                REPORTING_HURRIES,
                EARLIEST_GIVING_UP,
                RPC_WINDOW_SHORTENS,
                SPOT_NOTICE,
                PACING_BEGINS))
        .isSorted()
        .doesNotHaveDuplicates();
  }

  @Test
  void everybodysTimeFitsAzuresShortestNotices() {
    Duration around = Scheduler.LIMIT.plus(WARNING).plus(RESERVE);
    assertThat(around.plus(PREEMPT_GRACE)).isLessThan(SPOT_NOTICE);
    assertThat(around.plus(OTHER_GRACE)).isLessThan(TERMINATE_NOTICE);
    assertThat(JETPACK_POLLS_WITHIN.plus(RESERVE)).isLessThan(SPOT_NOTICE);
  }

  @Test
  void aLongSaveOnAWarningStillLeavesAWholeGracePeriod() {
    assertThat(AFTER_A_LONG_WARNING).isGreaterThanOrEqualTo(PREEMPT_GRACE);
  }

  @Test
  void theMarginCoversWhatIsUnknownOfTheDeadline() {
    assertThat(FLUSH_MARGIN).isGreaterThanOrEqualTo(DATE_RESOLUTION);
    assertThat(RESERVE.plus(DATE_RESOLUTION)).isLessThanOrEqualTo(PROMISED_NOTICE);
  }

  @Test
  void aPacedJobsDataArrivesWithinTheReserve() {
    assertThat(PACED_BACKLOG.plus(FLUSH_MARGIN).plus(DATE_RESOLUTION)).isLessThan(RESERVE);
  }

  @Test
  void givingUpEndsBeforeTheDeadlineAndOnlyWhereItIsQuicker() {
    assertThat(AFTER_THE_LAST_RPC.plus(FLUSH_MARGIN)).isLessThanOrEqualTo(GIVING_UP);
    assertThat(SHORT_FLUSH).isLessThan(AFTER_THE_LAST_RPC);
  }

  @Test
  void aBadOutcomeIsSentWithinTheReserve() {
    assertThat(PROOF_PATIENCE.dividedBy(2).plus(REQUEUE_BEFORE_UNMOUNT).plus(RECORD_DELIVERY))
        .isLessThan(RESERVE);
    assertThat(RECORD_DELIVERY.plus(DATE_RESOLUTION)).isLessThanOrEqualTo(LAST_RECORD);
  }

  @Test
  void aSlowSchedulerDelaysNeitherTheRecordNorTheAcknowledgementPastTheDeadline() {
    assertThat(REQUEUE_BEFORE_UNMOUNT).isLessThan(REQUEUE_BEFORE_RECORD);
    assertThat(REQUEUE_BEFORE_RECORD.plus(RECORD_DELIVERY)).isLessThanOrEqualTo(RESERVE);
    assertThat(REQUEUE_BEFORE_ACKNOWLEDGEMENT).isLessThanOrEqualTo(RESERVE);
  }
}
