package lustreguard.publish;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import lustreguard.record.SchedulerReport;
import lustreguard.time.Clock;
import lustreguard.time.Moment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NoteAllowanceTest {
  private static final Duration LOOK = Duration.ofSeconds(10);
  private static final Activity IDLE = new Activity(List.of(), 0L, 0L);

  private Moment now = Clock.SYSTEM.now();
  private final NoteAllowance allowance = new NoteAllowance(now);

  private static Activity running(int job) {
    return new Activity(
        List.of(new SchedulerReport.Job("" + job, false, "ada", "", "", "")), 1L, 4096L);
  }

  private boolean look(Activity seen) {
    now = now.plus(LOOK);
    boolean isDue = allowance.isDue(seen, now);
    if (isDue) {
      allowance.written(seen, now);
    }
    return isDue;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void fiveThousandNodesStayUnderAHundredWritesASecondHoweverShortTheJobs(boolean idlesBetween) {
    int looks = 3600;
    long writes =
        IntStream.range(0, looks)
            .filter(turn -> look(idlesBetween && turn % 2 == 0 ? IDLE : running(turn)))
            .count();

    assertThat(5000.0 * writes / (looks * LOOK.toSeconds())).isBetween(50.0, 100.0);
  }

  @Test
  void aNoteNeverSaysIdleOfABusyNode() {
    Random random = new Random(1);
    Activity noted = Activity.UNKNOWN;
    for (int turn = 0; turn < 10_000; turn++) {
      Activity seen = random.nextInt(8) > 0 ? IDLE : running(turn);
      noted = look(seen) ? seen : noted;
      assertThat(noted.hasNothingAtStake() && !seen.hasNothingAtStake())
          .as("turn %d", turn)
          .isFalse();
    }
  }

  @Test
  void aNewJobIsNotedAtTheNextLookAndTheSameJobOnlyToRenew() {
    assertThat(look(running(1))).isTrue();
    assertThat(IntStream.range(0, 360).filter(turn -> look(running(1))).count())
        .isEqualTo(Duration.ofHours(1).dividedBy(NodeNote.RENEWED_EVERY));
    assertThat(look(running(2))).isTrue();
  }
}
