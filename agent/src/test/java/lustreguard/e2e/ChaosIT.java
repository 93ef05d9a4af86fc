package lustreguard.e2e;

import java.util.stream.LongStream;
import lustreguard.testing.Chaos;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.Sandbox;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The short run. scripts/bench has the long one. */
@EndToEnd
@Tag("system")
class ChaosIT {
  static LongStream seeds() {
    return LongStream.rangeClosed(1, 12);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void thePromisesHold(long seed) throws InterruptedException {
    Sandbox.requireRoot();
    Chaos.evict(seed, Sandbox.LAUNCHER);
  }
}
