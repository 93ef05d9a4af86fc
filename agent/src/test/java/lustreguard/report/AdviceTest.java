package lustreguard.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import lustreguard.record.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AdviceTest {
  @TempDir Path folder;
  private int nodes;

  private void evict(int count, Consumer<Leaver> how) {
    for (int i = 0; i < count; i++) {
      nodes++;
      Leaver node = new Leaver(folder, "n" + nodes).after(Duration.ofMinutes(nodes * 5L)).with(how);
      node.plant(node.record(node.abandonedBytes > 0 ? Outcome.UNCONFIRMED : Outcome.RELEASED));
    }
  }

  private String advice() {
    return Reading.of(folder, "--json").json().path("advice").toString();
  }

  private static void shortNotice(Leaver node) {
    node.graceMs = 20_000;
    node.noticeMs = 12_000L;
  }

  @Test
  void aQuietNightGetsNone() {
    evict(20, node -> {});
    evict(1, node -> node.noticeMs = 0L);
    evict(5, node -> node.noticeMs = 4000L);
    assertThat(advice()).isEqualTo("[]");
  }

  @Test
  void aGraceIsTooLongOnceItOftenDoesNotFit() {
    evict(10, node -> node.graceMs = 20_000);
    evict(2, AdviceTest::shortNotice);
    assertThat(advice()).isEqualTo("[]");
    evict(1, AdviceTest::shortNotice);
    assertThat(advice())
        .contains("grace-preempt (20 s) is too long", "3 of 13 Preempts", "grace-preempt = 7s");
  }

  @Test
  void onceIsEnoughIfItCostData() {
    evict(10, node -> {});
    evict(
        1,
        node ->
            node.with(AdviceTest::shortNotice).running("7", "ada", "", true).abandonedBytes =
                1 << 20);
    assertThat(advice()).contains("is too long", "gave up 1.0 MiB", "job 7");
  }

  @Test
  void aLongerGraceIsOfferedOnlyIfEveryNoticeHadTheRoom() {
    evict(
        4,
        node ->
            node.with(same -> same.askMs = 3000).running("1" + node.name, "ada", "", true).killed =
                true);
    assertThat(advice()).contains("4 of 4 Preempts", "could be up to 20 s longer");
    evict(1, node -> node.noticeMs = 9000L);
    assertThat(advice()).isEqualTo("[]");
  }

  @Test
  void theGraceIsBlamedOnlyForADeathKnownToLieWithinIt() {
    new Leaver(folder, "unclear").begins(2000);
    assertThat(advice()).isEqualTo("[]");
    new Leaver(folder, "clear").with(node -> node.graceMs = 20_000).begins(4000);
    assertThat(advice())
        .contains("On 1 of 2 Preempts the node fell silent during the grace period");
  }

  @Test
  void autoIsNeitherTooLongNorTooShort() {
    evict(4, AdviceTest::savingToTheReserve);
    assertThat(advice()).isEqualTo("[]");
    new Leaver(folder, "early").with(node -> node.graceAuto = true).begins(8000);
    assertThat(advice()).contains("On 1 of 5 Preempts", "grace-preempt = 3s, in place of auto");
  }

  private static void savingToTheReserve(Leaver node) {
    node.graceAuto = true;
    node.askMs = 24_000;
  }

  @Test
  void timeSpentOnAWarningIsNotBlamedOnTheGrace() {
    evict(5, node -> node.running("7" + node.name, "ada", "", true).warningMs = 21_000);
    assertThat(advice()).isEqualTo("[]");
  }

  @Test
  void whereSavesAreCutShortItNeverAdvisesLess() {
    evict(
        5,
        node -> {
          shortNotice(node);
          node.fate = "cut-short";
          node.killed = true;
          node.running("7" + node.name, "ada", "", true);
        });
    assertThat(advice())
        .contains("5 of 5 Preempts a save was cut short", "grace-preempt = auto")
        .doesNotContain("too long", "shorter");
  }

  @Test
  void aJobOnManyNodesThatGoTogetherWasHitOnce() {
    evict(3, node -> node.after(Duration.ZERO).running("7", "ada", "", true));
    assertThat(advice()).isEqualTo("[]");
    evict(2, node -> node.running("7", "ada", "", true));
    assertThat(advice()).contains("Job 7 was hit 3 times or more");
  }
}
