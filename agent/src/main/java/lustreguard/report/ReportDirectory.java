package lustreguard.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import lustreguard.linux.AtomicFile;
import lustreguard.record.Destination;
import lustreguard.record.EventRecord;
import lustreguard.text.JsonCodec;
import lustreguard.time.Deadline;

/** Writes each record to a file of its own under {@code report-dir}. */
public record ReportDirectory(Path directory) implements Destination {
  @Override
  public String name() {
    return directory.toString();
  }

  @Override
  public void send(EventRecord record, Deadline deadline) throws IOException {
    if (!Files.isDirectory(directory)) {
      Files.createDirectories(directory);
    }
    AtomicFile.write(
        directory.resolve(record.fileName()),
        JsonCodec.PRETTY.asString(record) + "\n",
        "rw-r--r--");
  }
}
