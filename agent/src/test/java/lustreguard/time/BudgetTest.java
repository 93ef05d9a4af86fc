package lustreguard.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BudgetTest {
  private static final Moment NOW = new Moment(0);

  private static GracePeriod fixed(long seconds) {
    return GracePeriod.fixed(Duration.ofSeconds(seconds));
  }

  private static Moment after(long seconds) {
    return NOW.plus(Duration.ofSeconds(seconds));
  }

  @ParameterizedTest
  @CsvSource({"3,30,3", "3,7,2", "3,5,0", "3,0,0", "20,600,20", "20,15,10"})
  void graceEndsFiveSecondsBeforeTheDeadline(long wanted, long notice, long given) {
    Budget budget = new Budget(fixed(wanted), Optional.of(after(notice)));
    budget.beginGrace(NOW);
    assertThat(NOW.until(budget.graceEnd(NOW))).hasSeconds(given);
  }

  @ParameterizedTest
  @CsvSource({
    "10,3,30,10",
    "60,3,30,22",
    "10,3,15,7",
    "10,600,25,10",
    "60,600,25,10",
    "10,3,5,0",
    "10,20,600,10",
    "0,3,30,0"
  })
  void aWarningLeavesTheGraceAndTheReleaseTheirParts(
      long wanted, long grace, long notice, long given) {
    Budget budget = new Budget(fixed(grace), Optional.of(after(notice)));
    assertThat(budget.warningEnd(NOW, Duration.ofSeconds(wanted))).isEqualTo(after(given));
  }

  @Test
  void onAPreemptASaverHasAllButTheReserve() {
    Budget budget = new Budget(GracePeriod.AUTO_PREEMPT, Optional.of(after(30)));
    assertThat(budget.ownGraceEnd(NOW)).isEqualTo(after(3));
    assertThat(budget.savingEnd(NOW, Optional.empty())).isEqualTo(after(25));
  }

  @ParameterizedTest
  @CsvSource({",20", "2,20", "45,55", "290,295"})
  void onATerminateASaverHasAsLongAsItWrites(Long lastWrite, long end) {
    Budget budget = new Budget(GracePeriod.AUTO_OTHER, Optional.of(after(300)));
    assertThat(budget.savingEnd(NOW, Optional.ofNullable(lastWrite).map(BudgetTest::after)))
        .isEqualTo(after(end));
  }

  @Test
  void withNoEventASaverHasNoMoreThanEverybody() {
    Budget budget = new Budget(GracePeriod.AUTO_OTHER, Optional.empty());
    budget.finishBy(after(600));
    assertThat(budget.savingEnd(NOW, Optional.of(after(19)))).isEqualTo(after(20));
    assertThat(budget.warningEndWhileSaving(NOW, GracePeriod.AUTO_WARNING)).isEqualTo(after(10));
  }

  @Test
  void aPreemptDuringATerminateLeavesASaverWhatBothAllow() {
    Budget budget = new Budget(GracePeriod.AUTO_OTHER, Optional.of(after(300)));
    budget.shorten(after(2), GracePeriod.AUTO_PREEMPT, after(32));
    assertThat(budget.ownGraceEnd(NOW)).isEqualTo(after(5));
    assertThat(budget.savingEnd(NOW, Optional.empty())).isEqualTo(after(20));
    assertThat(budget.savingEnd(NOW, Optional.of(after(25)))).isEqualTo(after(27));
  }

  @Test
  void aTimeThatIsSetBindsASaverWhateverAnotherEventAllows() {
    Budget budget = new Budget(GracePeriod.AUTO_OTHER, Optional.of(after(300)));
    budget.shorten(after(2), fixed(4), after(32));
    budget.shorten(after(3), fixed(4), after(32));
    assertThat(budget.savingEnd(NOW, Optional.of(after(5)))).isEqualTo(after(6));
  }

  @ParameterizedTest
  @CsvSource({"auto,30,22", "auto,15,7", "auto,7,1", "auto,5,0", "8,30,17", "600,31,13"})
  void aWarnedSaverLeavesTheReserveAndTheGrace(String grace, long notice, long given) {
    GracePeriod period =
        grace.equals("auto") ? GracePeriod.AUTO_PREEMPT : fixed(Long.parseLong(grace));
    Budget budget = new Budget(period, Optional.of(after(notice)));
    assertThat(budget.warningEndWhileSaving(NOW, GracePeriod.AUTO_WARNING)).isEqualTo(after(given));
  }

  @Test
  void aCallersLimitBindsTheStepsAndIsNoDeadline() {
    Budget budget = new Budget(fixed(3), Optional.empty());
    budget.finishBy(after(12));
    assertThat(budget.warningEnd(NOW, Duration.ofSeconds(10))).isEqualTo(after(4));
    assertThat(budget.graceEnd(after(6))).isEqualTo(after(7));
    assertThat(budget.deadline()).isEmpty();
  }

  @Test
  void aLaterEventCanOnlyShortenIt() {
    Budget budget = new Budget(fixed(20), Optional.of(after(600)));
    budget.beginGrace(NOW);
    budget.shorten(after(1), fixed(60), after(900));
    assertThat(budget.graceEnd(after(1))).isEqualTo(after(20));
    budget.shorten(after(2), fixed(3), after(32));
    assertThat(budget.graceEnd(after(4))).isEqualTo(after(5));
    assertThat(budget.deadline()).contains(after(32));
  }
}
