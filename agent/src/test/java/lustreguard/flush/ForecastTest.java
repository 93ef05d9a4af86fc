package lustreguard.flush;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import lustreguard.lustre.Target;
import lustreguard.pacing.Bandwidth;
import lustreguard.time.Moment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ForecastTest {
  private static final long MIB = 1 << 20;

  private static Moment second(long second) {
    return new Moment(Duration.ofSeconds(second).toNanos());
  }

  private static Target ost(long mebibytes) {
    return new Target("fs-OST0000-osc-ffff0001", "FULL", true, 1, mebibytes * MIB);
  }

  /** With a reading each second, from second 0. */
  private static Backlog backlog(long... mebibytes) {
    Backlog backlog = new Backlog(ost(mebibytes[0]), second(0));
    for (int i = 1; i < mebibytes.length; i++) {
      backlog.saw(ost(mebibytes[i]), second(i));
    }
    return backlog;
  }

  @Test
  void whatAWriterAddsDoesNotCountAgainstTheRate() {
    assertThat(backlog(100, 200).isMeasured()).isFalse();
    assertThat(backlog(100, 200, 150).bytesPerSecond()).isEqualTo(50.0 * MIB);
  }

  @Test
  void twoRpcsMayHaveArrivedUnseen() {
    assertThat(backlog(100, 100, 100).mostBytesPerSecond()).isEqualTo(4.0 * MIB);
  }

  /** Ten seconds are left before the margin, and the target itself has not moved. */
  @ParameterizedTest
  @CsvSource({"101, 10, false", "103, 10, true", "100, 0, true", "8, 0, false", "8, 0.5, true"})
  void aTargetIsTooSlowOnlyIfTheLinksBestRateWouldNotDoEither(
      long mebibytes, double best, boolean isTooSlow) {
    Forecast forecast =
        new Forecast(
            second(1),
            second(12),
            mebibytes * MIB,
            1,
            new Bandwidth(0, best * MIB, 4 * MIB),
            new ArrivalRate(second(0)));
    assertThat(forecast.isTooSlow(backlog(mebibytes, mebibytes))).isEqualTo(isTooSlow);
  }
}
