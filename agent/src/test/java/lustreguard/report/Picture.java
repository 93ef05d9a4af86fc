package lustreguard.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import lustreguard.schedulers.RealNight;

/**
 * Makes the README's picture: the top of the page for evictions that the agent has really handled.
 */
public final class Picture {
  private Picture() {}

  /** Takes a directory to work in, and the PNG to write. */
  public static void main(String[] args) throws IOException {
    Path folder = Files.createDirectory(Path.of(args[0], "reports"));
    RealNight.write(folder);
    String page =
        Reading.of(folder, "--html", "--as-of", Instant.now().plus(Duration.ofHours(1)).toString())
            .out()
            .replace(folder.toString(), "/shared/lustre-guard");
    Path file = Files.writeString(Path.of(args[0], "report.html"), page);
    try (Browser browser = new Browser()) {
      browser.open(file, 1220, 800);
      Number height = (Number) browser.evaluate("document.getElementById('nodes').offsetTop - 1");
      browser.open(file, 1220, height.intValue());
      Files.write(Path.of(args[1]), browser.screenshot());
    }
  }
}
