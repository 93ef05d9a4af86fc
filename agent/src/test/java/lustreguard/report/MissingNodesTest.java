package lustreguard.report;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import lustreguard.record.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Who went without a record, and who only seems to have. The report is read after 13 hours. */
class MissingNodesTest {
  @TempDir Path folder;

  private Leaver node(String name) {
    return new Leaver(folder, name);
  }

  private Reading json(String... flags) {
    return Reading.of(
        folder, Stream.concat(Stream.of("--json"), Stream.of(flags)).toArray(String[]::new));
  }

  @Test
  void aNodeHasVanishedOnceItHasMissedTwoNotes() {
    node("alive").isThere(ofHours(0), ofHours(13).minusMinutes(10));
    assertThat(json().status()).isZero();
    node("gone").isThere(ofHours(0), ofHours(13).minusMinutes(12));

    assertThat(json().names("vanished")).containsExactly("gone");
    assertThat(json().json().path("running").asInt()).isEqualTo(1);
    assertThat(json().status()).isEqualTo(1);
  }

  @Test
  void thoseThatSaidGoodbyeInAnyWayHaveNotVanished() {
    node("evicted").after(ofHours(1)).isReleased().isThere(ofHours(0), ofHours(1));
    Leaver uninstalled = node("uninstalled");
    uninstalled.notes(uninstalled.presence(ofHours(0), ofHours(1), true, true));
    Leaver byHand = node("released-by-hand");
    byHand.notes(byHand.presence(ofHours(0), ofHours(1), false, false));
    node("restarted").isThere(ofHours(0), ofHours(1)).isThere(ofHours(2), ofHours(13));
    node("rebooted")
        .isThere(ofHours(0), ofHours(1))
        .after(ofMinutes(61))
        .with(node -> node.cause = "Shutdown")
        .with(node -> node.noticeMs = null)
        .isReleased()
        .with(node -> node.boot = "boot-2")
        .isThere(ofMinutes(65), ofHours(13));

    assertThat(Reading.of(folder).firstLine())
        .isEqualTo("Clean: 2 nodes went, and every one was released.");
    assertThat(Reading.of(folder).words())
        .contains("Still there: 2 nodes", "stopped or removed on 1 node");
  }

  @Test
  void aRecordThatWasArchivedLeavesNoNodeVanished() throws IOException {
    Leaver node = node("n1").isThere(ofHours(0), ofHours(1)).after(ofMinutes(62)).isReleased();
    Files.delete(folder.resolve(node.record(Outcome.RELEASED).fileName()));
    assertThat(json().names("vanished")).isEmpty();
  }

  @Test
  void aLaterBootTellsAtOnceAndItsIdTellsWhich() {
    Duration lately = ofHours(13).minusMinutes(3);
    node("crashed")
        .isThere(ofHours(0), lately)
        .with(node -> node.boot = "boot-2")
        .isThere(lately.plusMinutes(1), ofHours(13));
    node("replaced")
        .isThere(ofHours(0), lately)
        .with(node -> node.boot = "boot-2")
        .with(node -> node.vmId = "another")
        .after(lately.plusMinutes(1))
        .isReleased();

    assertThat(json().names("crashed")).containsExactly("crashed");
    assertThat(json().names("vanished")).containsExactly("replaced");
  }

  @Test
  void aRestoredNodeCanVanishLater() {
    node("n1").after(ofHours(1)).isReleased().isThere(ofHours(2), ofHours(3));
    assertThat(Reading.of(folder).firstLine())
        .isEqualTo("Trouble: 1 node went 2 times, of which 1 vanished.");
  }

  @Test
  void aRehearsalDoesNotExcuseANode() {
    node("n1")
        .isThere(ofHours(0), ofHours(1))
        .after(ofHours(1))
        .with(node -> node.dryRun = true)
        .isReleased();
    assertThat(json().names("vanished")).containsExactly("n1");
  }

  @Test
  void aReleaseIsUnfinishedUntilSomeRecordEndsIt() {
    node("died")
        .isThere(ofHours(0), ofHours(1))
        .after(ofHours(1))
        .running("7", "ada", "", true)
        .begins(1000);
    node("slow-note").isReleased().begins(0);
    node("shut-down")
        .begins(0)
        .after(ofMinutes(1))
        .with(node -> node.cause = "Shutdown")
        .with(node -> node.noticeMs = null)
        .isReleased();

    assertThat(json().names("unfinished")).containsExactly("died");
    assertThat(json().names("vanished")).isEmpty();
    assertThat(json().json().path("releases").asInt()).isEqualTo(2);
    assertThat(json().json().at("/jobs/0/id").asText()).isEqualTo("7");
  }

  @Test
  void aReleaseThatHasJustBegunElsewhereMayStillBeRunning() {
    node("n1").after(ofHours(13).minusSeconds(5)).begins(0);
    assertThat(Reading.of(folder).words()).contains("it may still be running");
  }

  @Test
  void twoEventsThatShareAReleaseCountOnce() {
    node("n1")
        .isReleased()
        .with(node -> node.cause = "Terminate")
        .with(node -> node.noticeMs = 300_000L)
        .isReleased();
    assertThat(json().json().path("causes")).hasToString("{\"Preempt\":1}");
  }

  @Test
  void aCopyIsJudgedAsOfItsTime() {
    Stream.of("a", "b", "c").forEach(name -> node(name).isThere(ofHours(0), ofHours(5)));
    assertThat(Reading.of(folder).words()).contains("3 vanished", "this folder is a copy");
    assertThat(json("--as-of", "2026-03-01T23:02:00Z").status()).isZero();
  }

  @Test
  void sinceKeepsANodeThatMayHaveGoneAfterIt() {
    node("before").isThere(ofHours(0), ofMinutes(50));
    node("about").isThere(ofHours(0), ofMinutes(58));
    assertThat(json("--since", "2026-03-01T19:00Z").names("vanished")).containsExactly("about");
  }
}
