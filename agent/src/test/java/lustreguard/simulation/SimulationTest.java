package lustreguard.simulation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class SimulationTest {
  private static final int BATCH = 25;

  /** In batches, so that a mutation test can stop at the first that fails. */
  static LongStream firstSeeds() {
    int seeds = Integer.getInteger("lustreguard.seeds", 2_000);
    return LongStream.iterate(1, first -> first <= seeds, first -> first + BATCH);
  }

  @ParameterizedTest
  @MethodSource("firstSeeds")
  void everyPromiseHoldsAndWhatCanFinishDoes(long first) {
    play(first, first + BATCH - 1);
  }

  @Test
  @Tag("system")
  void tenThousandSeedsReachEveryCheckAndRareBranch() {
    play(1, 10_000);
    assertThat(Coverage.counts())
        .allSatisfy((what, count) -> assertThat(count).as(what).isPositive());
  }

  private static void play(long first, long last) {
    Map<String, List<Long>> failures = Simulate.failures(first, last);
    assertThat(failures.keySet())
        .as(
            () ->
                failures.values().stream()
                    .map(seeds -> Simulate.replay(seeds.get(0)))
                    .collect(joining("\n\n")))
        .isEmpty();
  }

  /** Each is too rare for the first 10,000. A change to what is drawn needs new seeds here. */
  @ParameterizedTest(name = "{1}")
  @CsvSource({
    "39872, a container's copy of an overlay is known after a restart",
    "164041, an overlay is known after its layer's mount point has gone",
    "171510, a successor guards what only a container has",
    "225548, nobody is killed for a copy that a retry unmounts",
    "41034, a SIGTERM that a predecessor may not have sent is not recorded",
    "793361, a job that ended before its SIGTERM is not recorded as having had one",
    "589361, a holder that is found late during the flush is asked first",
    "617514, with no saved state the seal says which Lustre a container still has",
    "108427, a FUSE daemon that is found late is asked",
    "38402, pages that wait for a sync are not made too slow by a short window",
    "143290, the arrival of one page does not have a backlog given up",
    "202474, a loss is not forgotten when a successor gives up the last RPCs",
    "195055, an idle node takes an incomplete inventory again",
    "163286, a handler that hides itself after the job's own requeue is still a save"
  })
  void rareSeedsHold(long seed, String what) {
    assertThat(Simulate.replay(seed)).as(what).endsWith("every promise held");
  }
}
