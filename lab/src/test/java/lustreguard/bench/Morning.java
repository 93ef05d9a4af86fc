package lustreguard.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import lustreguard.report.Browser;
import lustreguard.report.SyntheticNight;
import lustreguard.testing.Sandbox;

/** How long {@code report} takes on a large folder, and whether its page is still usable. */
final class Morning {
  private static final Duration TARGET = Duration.ofSeconds(10);

  private Morning() {}

  static void report(int nodes) throws IOException, InterruptedException {
    Path scratch = Files.createTempDirectory("morning");
    try {
      Path folder = scratch.resolve("reports");
      SyntheticNight.write(folder, nodes);
      System.out.printf(
          "report on %,d synthetic nodes; the target is %d s%n", nodes, TARGET.toSeconds());
      Path output = scratch.resolve("report.html");
      run(output, folder);
      assertThat(Files.readString(output)).startsWith("Trouble: %,d nodes went".formatted(nodes));
      run(output, folder, "--job", "48506");
      run(output, folder, "--json");
      run(output, folder, "--html");
      browse(output);
    } finally {
      try (Stream<Path> files = Files.walk(scratch)) {
        files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
      }
    }
  }

  private static void run(Path output, Path folder, String... flags)
      throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(List.of(Sandbox.LAUNCHER.toString(), "report", folder.toString()));
    command.addAll(List.of(flags));
    long start = System.nanoTime();
    Process report =
        new ProcessBuilder(command).inheritIO().redirectOutput(output.toFile()).start();
    long peakKib = 0;
    while (!report.waitFor(20, TimeUnit.MILLISECONDS)) {
      peakKib = Math.max(peakKib, peakKib(report));
    }
    assertThat(report.waitFor()).as("the exit status").isLessThan(2);
    System.out.printf(
        "  %-22s %5.1f s %8.1f MB of output %5.0f MB of memory%n",
        flags.length == 0 ? "text" : flags[0],
        (System.nanoTime() - start) / 1e9,
        Files.size(output) / 1e6,
        peakKib * 1024 / 1e6);
  }

  private static long peakKib(Process process) {
    try (Stream<String> status = Files.lines(Path.of("/proc/" + process.pid() + "/status"))) {
      return status
          .filter(line -> line.startsWith("VmHWM:"))
          .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
          .sum();
    } catch (IOException | UncheckedIOException hasExited) {
      return 0;
    }
  }

  private static void browse(Path page) throws IOException {
    try (Browser browser = new Browser()) {
      browser.open(page, 1280, 800);
      Number opened =
          (Number) browser.evaluate("performance.getEntriesByType('navigation')[0].loadEventStart");
      System.out.printf("  %-22s %5.1f s%n", "the page opens", opened.doubleValue() / 1000);
      for (String filter : List.of("node c-101", "job 48506", "user cfd")) {
        Number took =
            (Number)
                browser.evaluate(
                    """
                    (([key, text]) => {
                      document.querySelectorAll('[type=search]').forEach((field) => { field.value = ''; });
                      const field = document.getElementById('by-' + key), start = performance.now();
                      field.value = text;
                      field.dispatchEvent(new Event('input', { bubbles: true }));
                      return document.body.offsetHeight && performance.now() - start;
                    })('%s'.split(' '))
                    """
                        .strip()
                        .formatted(filter));
        assertThat(browser.find("#count").getText()).doesNotContain("Nothing");
        System.out.printf("  %-22s %5.0f ms%n", "filter: " + filter, took.doubleValue());
      }
    }
  }
}
