package lustreguard.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BudgetTest {
  private static final Moment NOW = new Moment(0);

  private static Moment after(long seconds) {
    return NOW.plus(Duration.ofSeconds(seconds));
  }

  @ParameterizedTest
  @CsvSource({"3,30,3", "3,7,2", "3,5,0", "3,0,0", "20,600,20", "20,15,10"})
  void graceEndsFiveSecondsBeforeTheDeadline(long wanted, long notice, long given) {
    Budget budget = new Budget(Duration.ofSeconds(wanted), Optional.of(after(notice)));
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
    Budget budget = new Budget(Duration.ofSeconds(grace), Optional.of(after(notice)));
    assertThat(budget.warningEnd(NOW, Duration.ofSeconds(wanted))).isEqualTo(after(given));
  }

  @Test
  void aCallersLimitBindsTheStepsAndIsNoDeadline() {
    Budget budget = new Budget(Duration.ofSeconds(3), Optional.empty());
    budget.finishBy(after(12));
    assertThat(budget.warningEnd(NOW, Duration.ofSeconds(10))).isEqualTo(after(4));
    assertThat(budget.graceEnd(after(6))).isEqualTo(after(7));
    assertThat(budget.deadline()).isEmpty();
  }

  @Test
  void aLaterEventCanOnlyShortenIt() {
    Budget budget = new Budget(Duration.ofSeconds(20), Optional.of(after(600)));
    budget.beginGrace(NOW);
    budget.shorten(after(1), Duration.ofSeconds(60), after(900));
    assertThat(budget.graceEnd(after(1))).isEqualTo(after(20));
    budget.shorten(after(2), Duration.ofSeconds(3), after(32));
    assertThat(budget.graceEnd(after(4))).isEqualTo(after(5));
    assertThat(budget.deadline()).contains(after(32));
  }
}
