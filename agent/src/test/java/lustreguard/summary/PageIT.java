package lustreguard.summary;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import lustreguard.record.Outcome;
import lustreguard.testing.Require;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** The page in real Chromium. */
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

  private void open(int width) throws IOException {
    browser.open(
        Files.writeString(scratch.resolve("report.html"), Reading.of(folder, "--html").out()),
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
    assertThat(search("#by-job", "bla")).containsExactly("cpu-2");
    assertThat(search("#by-user", "bob")).containsExactly("cpu-2");
    assertThat(search("#by-user", "(")).isEmpty();
    browser.find("tbody tr:last-child button").click();
    assertThat(browser.find("#one").getText())
        .contains("gpu-1, released", "12 (wrf, ada): requeued");
  }

  @Test
  void itFitsAPhoneAndPrints() throws IOException, InterruptedException {
    Require.command("pdftotext");
    SyntheticNight.write(folder, 120);
    open(360);
    assertFitsItsWidth(360);

    Path printed = Files.write(scratch.resolve("report.pdf"), browser.printed());
    Process reader = new ProcessBuilder("pdftotext", printed.toString(), "-").start();
    assertThat(new String(reader.getInputStream().readAllBytes(), UTF_8))
        .contains("Trouble: 120 nodes", "Evictions over time", "vanished")
        .doesNotContain("Show more", "Trouble only");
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
