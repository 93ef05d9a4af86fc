package lustreguard.report;

import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import lustreguard.publish.Activity;
import lustreguard.record.Outcome;
import lustreguard.record.SchedulerReport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The first line and the exit status. The report is read 13 hours after the evening began. */
class VerdictTest {
  @TempDir Path folder;

  private Leaver node(String name) {
    return new Leaver(folder, name);
  }

  private void fallsSilent(String name, Activity activity) {
    node(name).with(node -> node.activity = activity).isThere(ofHours(0), ofHours(1));
  }

  @Test
  void aJobThatWasKilledWhileSavingIsTrouble() {
    node("n1")
        .with(node -> node.fate = "cut-short")
        .running("48506", "ada", "wrf", true)
        .isReleased();

    assertThat(Reading.of(folder).verdict()).isEqualTo("Trouble");
    assertThat(Reading.of(folder).firstLine()).contains("cut a save short", "48506");
    assertThat(Reading.of(folder, "--job", "48506").verdict()).isEqualTo("Trouble");
  }

  @Test
  void oneThatWasKilledAndNotSavingIsNot() {
    node("n1")
        .with(node -> node.fate = "ended")
        .with(node -> node.killed = true)
        .running("7", "ada", "", true)
        .isReleased();
    assertThat(Reading.of(folder).verdict()).isEqualTo("Clean");
  }

  @Test
  void aReleaseAfterItsDeadlineIsTrouble() {
    node("timely").with(node -> node.unmountMs = 28_000).isReleased();
    node("no-notice").with(node -> node.noticeMs = 0L).isReleased();
    assertThat(Reading.of(folder).verdict()).isEqualTo("Clean");

    node("tardy").with(node -> node.unmountMs = 29_000).isReleased();
    assertThat(Reading.of(folder).verdict()).isEqualTo("Trouble");
    assertThat(Reading.of(folder).firstLine())
        .endsWith("1 was released after the deadline (tardy).");
  }

  @Test
  void whatNobodyWasHeardOfIsUnknown() {
    assertThat(Reading.of(folder).verdict()).isEqualTo("Unknown");
    node("n1").running("7", "ada", "", true).isReleased();

    for (String flag : List.of("--since=2h", "--job=8", "--user=ad", "--rehearsals")) {
      assertThat(Reading.of(folder, flag).verdict()).as(flag).isEqualTo("Unknown");
      assertThat(Reading.of(folder, flag, "--html").out()).contains("<header class=\"unknown\">");
      assertThat(Reading.of(folder, flag, "--json").json().path("clean").asBoolean()).isFalse();
    }
  }

  @Test
  void aNightOnWhichEveryNodeStayedIsClean() {
    node("n1").isThere(ofHours(0), ofHours(13));
    assertThat(Reading.of(folder, "--since=2h").verdict()).isEqualTo("Clean");
  }

  @Test
  void thePeriodEndsAtAsOf() {
    node("before").after(ofHours(-1)).ends(Outcome.HELD);
    node("within").after(ofHours(5)).ends(Outcome.HELD);
    node("after").after(ofHours(14)).ends(Outcome.HELD);

    assertThat(Reading.of(folder, "--since=12h", "--json").names("notReleased"))
        .containsExactly("within");
  }

  @Test
  void onlyANodeKnownToHaveHadNothingAtStakeMayGoUnannounced() {
    fallsSilent("idle", new Activity(List.of(), 0L, 0L));
    assertThat(Reading.of(folder).verdict()).isEqualTo("Clean");

    fallsSilent("locks", new Activity(List.of(), 3L, 0L));
    fallsSilent("unwritten", new Activity(List.of(), 0L, 4096L));
    fallsSilent("unread", new Activity(List.of(), null, 0L));
    assertThat(Reading.of(folder, "--json").names("vanished"))
        .containsExactlyInAnyOrder("locks", "unwritten", "unread");
  }

  @Test
  void aBusyNodeThatVanishedNamesItsJobsAndItsLoss() {
    fallsSilent(
        "n1",
        new Activity(
            List.of(new SchedulerReport.Job("48506", false, "ada", "wrf", "", "")), 2L, 64L << 20));

    assertThat(Reading.of(folder).words()).contains("48506", "64.0 MiB");
    assertThat(Reading.of(folder, "--user", "ada").firstLine())
        .startsWith("Trouble: ")
        .contains("48506", "is not known to have been requeued");
  }

  @Test
  void theDoubtAboutACopyComesNextToTheVerdict() {
    List.of("a", "b", "c").forEach(name -> fallsSilent(name, Activity.UNKNOWN));
    assertThat(Reading.of(folder).out().lines().skip(1).findFirst().orElseThrow())
        .contains("fell silent together");
  }

  @Test
  void aNodeThatWasRestoredHasNotGone() {
    node("n1").with(node -> node.cause = "Terminate").isReleased().isRestored();
    assertThat(Reading.of(folder).firstLine()).isEqualTo("Clean: no node went.");
    assertThat(Reading.of(folder).words()).contains("Azure cancelled 1 event");
  }
}
