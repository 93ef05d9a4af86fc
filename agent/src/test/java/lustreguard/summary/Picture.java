package lustreguard.summary;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Makes the README's picture: the top of the page for a synthetic night. */
public final class Picture {
  private Picture() {}

  /** Takes a directory to work in, and the PNG to write. */
  public static void main(String[] args) throws IOException {
    Path folder = Path.of(args[0], "synthetic-evictions");
    SyntheticNight.write(folder, 180);
    String page =
        Reading.of(folder, "--html")
            .out()
            .replace(folder.toString(), "a folder of synthetic evictions");
    Path file = Files.writeString(Path.of(args[0], "report.html"), page);
    try (Browser browser = new Browser()) {
      browser.open(file, 1220, 800);
      Number height = (Number) browser.evaluate("document.getElementById('nodes').offsetTop - 1");
      browser.open(file, 1220, height.intValue());
      Files.write(Path.of(args[1]), browser.screenshot());
    }
  }
}
