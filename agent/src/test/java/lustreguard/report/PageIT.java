package lustreguard.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.TimeZone;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import lustreguard.record.Outcome;
import lustreguard.schedulers.RealNight;
import lustreguard.testing.Require;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.Keys;

/** The page in real Chromium. */
@Isolated
@Tag("system")
class PageIT {
  private static Browser browser;

  @TempDir Path scratch;
  private Path folder;

  @BeforeAll
  static void startBrowser() throws IOException {
    Require.command("chromium");
    Require.command("chromedriver");
    browser = new Browser();
  }

  @AfterAll
  static void stopBrowser() {
    if (browser != null) {
      browser.close();
    }
  }

  @BeforeEach
  void makeFolder() throws IOException {
    folder = Files.createDirectory(scratch.resolve("reports"));
  }

  @AfterEach
  void nothingFailedOrWasFetched() {
    assertThat(browser.complaints()).isEmpty();
    assertThat(browser.evaluate("performance.getEntriesByType('resource').length")).isEqualTo(0L);
  }

  private void open(int width, String... flags) throws IOException {
    String[] all = Stream.concat(Stream.of("--html"), Stream.of(flags)).toArray(String[]::new);
    browser.open(
        Files.writeString(scratch.resolve("report.html"), Reading.of(folder, all).out()),
        width,
        800);
  }

  private void assertFitsItsWidth(long width) {
    assertThat(browser.evaluate("document.documentElement.scrollWidth")).isEqualTo(width);
  }

  private List<String> search(String field, String text) {
    browser.find(field).sendKeys(text);
    List<String> found = browser.texts("tbody button");
    browser.find(field).sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.DELETE);
    return found;
  }

  @Test
  void theChartsHoldEveryNodeAndBeginWithTheTrouble() throws IOException {
    SyntheticNight.write(folder, 120);
    open(1280);

    assertThat(browser.texts("h1")).containsExactly(Reading.of(folder).firstLine());
    assertThat(
            browser.evaluate(
                "Chart.getChart('time').data.datasets.flatMap(set => set.data).reduce((a, b) => a + b)"))
        .isEqualTo(120L);
    assertThat(
            browser.evaluate("Chart.getChart('notice').data.datasets.map(set => set.label).join()"))
        .isEqualTo("released,gave up data,deadline");
    assertThat(browser.find("#one").getText()).contains("-101, gave up data", "1.7 s to spare");
    assertThat(browser.evaluate("Chart.getChart('steps').scales.x.max >= 14200")).isEqualTo(true);
    assertThat(browser.texts("tbody .fate")).hasSize(25).startsWith("unfinished");
    browser.find("#more").click();
    assertThat(browser.evaluate("document.querySelectorAll('tbody tr').length")).isEqualTo(120L);
  }

  @Test
  void theTableFiltersByNodeJobAndUser() throws IOException {
    new Leaver(folder, "gpu-1").running("12", "ada", "wrf", true).isReleased();
    new Leaver(folder, "cpu-2").running("123", "bob", "blast", true).ends(Outcome.HELD);
    open(1280);

    assertThat(search("#by-node", " GPU")).containsExactly("gpu-1");
    assertThat(search("#by-job", "12")).containsExactly("gpu-1");
    assertThat(search("#by-name", "bla")).containsExactly("cpu-2");
    assertThat(search("#by-user", "bob")).containsExactly("cpu-2");
    assertThat(search("#by-user", "(")).isEmpty();
    browser.find("tbody tr:last-child button").click();
    assertThat(browser.find("#one").getText())
        .contains("gpu-1, released", "12 (wrf, ada) was requeued");
  }

  @Test
  void aRealNightAnswersWhatBecameOfEachJob() throws IOException {
    RealNight.write(folder);
    open(1280, "--as-of", Instant.now().plus(Duration.ofHours(1)).toString());

    assertThat(browser.find("h1").getText())
        .startsWith("Trouble: 4 nodes went")
        .contains("1 vanished", "48200");
    assertThat(browser.find("#saves").getText())
        .contains(
            "for a save): job 48100 saved",
            "3 s: nothing saved. Cut short: job 48200",
            "job 48300 saved");
    assertThat(browser.find("#sizes").getText()).contains("Standard_HB120rs_v3");
    assertThat(answerFor("48100"))
        .contains("forecast", "was warned with", "USR1", "saved its work", "was requeued");
    assertThat(answerFor("48101")).contains("ended without saving and was requeued");
    assertThat(answerFor("48200")).contains("was cut short while saving");
    assertThat(answerFor("48300")).contains("saved its work and was not requeued");
    assertThat(answerFor("48400")).contains("is not known to have been requeued");
  }

  @Test
  void aNightThat110WroteDoesToo() throws IOException {
    folder = ReportTest.RELEASE_1_1;
    open(1280, "--as-of", "2026-12-29T21:50:00Z");
    assertThat(answerFor("48506")).contains("forecast", "was requeued", "in the cluster weather");
  }

  private String answerFor(String job) {
    browser.find("#by-job").sendKeys(Keys.chord(Keys.CONTROL, "a"), job);
    return browser.find("#answer").getText();
  }

  @Test
  void thePanelFollowsTheFilterAndPutsItsJobFirst() throws IOException {
    Leaver crowded = new Leaver(folder, "crowded");
    IntStream.range(100, 140).forEach(id -> crowded.running("" + id, "ada", "", true));
    crowded.isReleased();
    new Leaver(folder, "other").running("7", "bob", "", true).ends(Outcome.HELD);
    open(1280);
    assertThat(browser.find("#one-title").getText()).contains("other");

    browser.find("#by-job").sendKeys("137");
    assertThat(browser.find("#one-title").getText()).contains("crowded");
    assertThat(browser.find("#facts dd[tabindex='0']").getDomProperty("textContent").lines())
        .hasSize(40)
        .first()
        .asString()
        .startsWith("137 ");
    browser.find("#by-job").sendKeys("0");
    assertThat(browser.find("#one").isDisplayed()).isFalse();
  }

  @Test
  void theFiltersFindWhatTheCommandsDo() throws IOException {
    List<String> ids = List.of("9001", "90010", "12.server", "13[3].server", "14.3");
    List<String> users = List.of("ann", "anna", "joanna", "Bob", "bob2");
    for (int i = 0; i < ids.size(); i++) {
      new Leaver(folder, "n" + i).running(ids.get(i), users.get(i), "", true).isReleased();
    }
    open(1280);

    assertThat(search("#by-job", "9001.batch")).containsExactly("n0");
    assertThat(search("#by-user", "ann")).containsExactly("n0");
    for (String typed :
        List.of(
            "job 900",
            "job 9001.0",
            "job 12",
            "job 12.SERVER.example",
            "job 13[]",
            "job 13[3]",
            "job 13[4]",
            "job 14",
            "job 14.3",
            "job 14.4",
            "user bob",
            "user an")) {
      String[] words = typed.split(" ", 2);
      assertThat(search("#by-" + words[0], words[1]))
          .as(typed)
          .containsExactlyElementsOf(
              Reading.of(folder, "--json", "--" + words[0], words[1])
                  .json()
                  .path("jobs")
                  .valueStream()
                  .map(job -> job.at("/nodes/0").asText())
                  .toList());
    }
  }

  @Test
  void aLateReleaseStandsOutBesideATimelyOne() throws IOException {
    new Leaver(folder, "timely").with(node -> node.unmountMs = 28_800).isReleased();
    new Leaver(folder, "tardy").with(node -> node.unmountMs = 28_840).isReleased();
    open(1280);

    assertThat(
            browser.evaluate(
                "Chart.getChart('notice').data.datasets.slice(0, 2).map(set => `${set.label} ${set.data[0].row.node} ${set.pointRadius}`).join()"))
        .isEqualTo("released timely 3.5,late tardy 9");
  }

  @Test
  void aNodeThatWasHeldHasNoTimeToSpare() throws IOException {
    new Leaver(folder, "n1").ends(Outcome.HELD);
    open(1280);
    assertThat(browser.find("#one").getText())
        .contains("It never let go")
        .doesNotContain("to spare");
  }

  @Test
  void timesKeepTheirOffsetsAndOrderWhenTheClocksChange() throws IOException {
    new Leaver(folder, "summer")
        .with(node -> node.at = Instant.parse("2025-10-26T00:50:00Z"))
        .isReleased();
    new Leaver(folder, "winter")
        .with(node -> node.at = Instant.parse("2025-10-26T01:10:00Z"))
        .isReleased();
    TimeZone before = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("Europe/Paris"));
    try {
      open(1280);
    } finally {
      TimeZone.setDefault(before);
    }
    assertThat(browser.texts("tbody .time"))
        .containsExactly("2025-10-26 02:10:00 +01:00", "2025-10-26 02:50:00 +02:00");
  }

  @ParameterizedTest
  @ValueSource(ints = {320, 400, 401, 600, 880, 1000, 1001})
  void nothingIsCutOff(int width) throws IOException {
    SyntheticNight.write(folder, 120);
    open(width);
    assertFitsItsWidth(width);
    assertThat(
            browser.evaluate(
                "[...document.querySelectorAll('main *')].filter(part => part.clientWidth > 1 && part.scrollWidth > part.clientWidth + 1).map(part => part.outerHTML.slice(0, 80)).join()"))
        .isEqualTo("");
  }

  @Test
  void theKeyboardSortsAndPicksAnOutcome() throws IOException {
    new Leaver(folder, "quick").isReleased();
    new Leaver(folder, "slow").with(node -> node.unmountMs = 9000).isReleased();
    new Leaver(folder, "stuck").with(node -> node.unmountMs = 500).ends(Outcome.HELD);
    open(1280);

    browser.find("#sort").sendKeys("slowest");
    assertThat(browser.texts("tbody button")).containsExactly("slow", "stuck", "quick");
    browser.find("#by-outcome").sendKeys("released");
    assertThat(browser.texts("tbody button")).containsExactly("slow", "quick");
    browser.find("tbody tr:last-child button").sendKeys(Keys.ENTER);
    assertThat(browser.find("#one-title").getText()).contains("quick");
  }

  @Test
  void printHasEveryRowThatMatches() throws IOException, InterruptedException {
    Require.command("pdftotext");
    SyntheticNight.write(folder, 120);
    open(360);
    assertThat(browser.find("#count").getText()).contains("95 are left out");

    Path printed = Files.write(scratch.resolve("report.pdf"), browser.printed());
    Process reader = new ProcessBuilder("pdftotext", printed.toString(), "-").start();
    String text = new String(reader.getInputStream().readAllBytes(), UTF_8);
    assertThat(text)
        .contains("Trouble: 120 nodes", "Evictions over time", "120 of 120")
        .doesNotContain("Show more", "Trouble only");
    IntStream.rangeClosed(1, 120)
        .forEach(number -> assertThat(text).containsPattern("k3x9_" + number + "\\s"));
    assertThat(reader.waitFor()).isZero();
  }

  @Test
  void anEmptyFolderGivesAPageThatSaysWhy() throws IOException {
    open(1280);
    assertThat(browser.find("main").getText())
        .contains("Why there is nothing to show", "The folder is empty")
        .doesNotContain("Every node");
  }

  @Test
  void aNightWithNoReleaseStillDraws() throws IOException {
    new Leaver(folder, "n1").isThere(Duration.ZERO, Duration.ofHours(1));
    open(1280);
    assertThat(browser.find("main").getText()).contains("1 vanished", "No release began");
  }

  @Test
  void textFromARecordStaysText() throws IOException {
    String nasty = "</script><!--<img src=x onerror=alert(1)>{{script}}$0&amp;" + "W".repeat(40);
    new Leaver(folder, nasty)
        .with(node -> node.cause = node.array = node.size = nasty)
        .with(node -> node.reasons.add("</noscript></pre>" + nasty))
        .running(nasty, nasty, nasty, false)
        .ends(Outcome.HELD);
    Files.writeString(folder.resolve("<img src=x>.json"), "{");
    open(360);

    assertThat(browser.texts("tbody button")).containsExactly(nasty);
    assertThat(browser.find("#damaged").getText()).contains("<img src=x>.json");
    assertThat(browser.evaluate("document.images.length + document.scripts.length")).isEqualTo(3L);
    assertFitsItsWidth(360);
  }
}
