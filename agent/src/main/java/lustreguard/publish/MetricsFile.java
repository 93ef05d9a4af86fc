package lustreguard.publish;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Supplier;
import lustreguard.inventory.Selection;
import lustreguard.journal.Log;
import lustreguard.journal.Outage;
import lustreguard.linux.SharedDirectory;
import lustreguard.text.Text;
import lustreguard.time.Clock;
import lustreguard.time.Wakeup;
import lustreguard.work.Workers;

/** Keeps {@code metrics-file} up to date, on a thread that a slow disk can hold up harmlessly. */
public final class MetricsFile {
  private static final Duration INTERVAL = Duration.ofSeconds(10);

  private MetricsFile() {}

  /** Writes now, at each signal, and every few seconds. */
  public static void keep(
      Path file,
      Selection guarded,
      Supplier<MetricsSnapshot> figures,
      Wakeup changed,
      Clock clock,
      Log log) {
    Outage outage = new Outage(log, "cannot write " + file, "the metrics are being written again");
    Workers.spawn(
        "metrics",
        () -> {
          while (true) {
            try {
              String metrics = Metrics.render(figures.get());
              guarded.refuse(file);
              try (SharedDirectory directory = SharedDirectory.create(file.resolveSibling(""))) {
                directory.write(String.valueOf(file.getFileName()), metrics);
              }
              outage.up();
            } catch (IOException e) {
              outage.down(Text.reason(e));
            }
            changed.await(clock.after(INTERVAL));
          }
        });
  }
}
