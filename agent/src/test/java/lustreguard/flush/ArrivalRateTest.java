package lustreguard.flush;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import lustreguard.pacing.Bandwidth;
import lustreguard.time.Moment;
import org.junit.jupiter.api.Test;

class ArrivalRateTest {
  private static final long MIB = 1 << 20;

  private final ArrivalRate rate = new ArrivalRate(second(0));
  private double average = MIB;

  private static Moment second(int second) {
    return new Moment(Duration.ofSeconds(second).toNanos());
  }

  private void saw(int second, long unwritten) {
    rate.saw(unwritten, new Bandwidth(average, average, 4 * MIB), second(second));
  }

  /** The reading a second later shows that no more belongs to the group. */
  private void arrivesAfterFourSeconds(long bytes) {
    saw(0, 100 * MIB);
    saw(4, 100 * MIB - bytes);
    saw(5, 100 * MIB - bytes);
  }

  @Test
  void anRpcIsTimedFromTheArrivalBeforeIt() {
    arrivesAfterFourSeconds(4 * MIB);
    assertThat(rate.bytesPerSecond(second(5))).isEqualTo(MIB);
    saw(6, 92 * MIB);
    assertThat(rate.bytesPerSecond(second(6))).isZero();
    saw(7, 92 * MIB);
    assertThat(rate.bytesPerSecond(second(7))).isEqualTo(2 * MIB);
    assertThat(rate.lastArrival()).isEqualTo(second(6));
  }

  @Test
  void aLongerWaitLowersTheRateByHalfAtMost() {
    arrivesAfterFourSeconds(4 * MIB);
    assertThat(rate.bytesPerSecond(second(9))).isEqualTo(0.8 * MIB);
    assertThat(rate.bytesPerSecond(second(60))).isEqualTo(0.5 * MIB);
  }

  @Test
  void onePageSaysNothingOfTheLink() {
    average = 1024;
    arrivesAfterFourSeconds(4096);
    assertThat(rate.bytesPerSecond(second(5))).isZero();
  }

  @Test
  void aRateFarBelowTheAverageIsNotBelieved() {
    average = 3 * MIB;
    arrivesAfterFourSeconds(4 * MIB);
    assertThat(rate.bytesPerSecond(second(5))).isZero();
  }

  @Test
  void aWriterHidesTheRate() {
    arrivesAfterFourSeconds(4 * MIB);
    saw(6, 97 * MIB);
    assertThat(rate.bytesPerSecond(second(6))).isZero();
  }
}
