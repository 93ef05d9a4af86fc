package lustreguard.admin.fleet.drill;

import static java.util.Comparator.comparing;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import lustreguard.text.Failure;
import lustreguard.text.Text;

/**
 * Waits for a node's record. It polls, because a share tells of no other machine's writes. VM names
 * are reused and clocks differ, so a record is new only if its file was not there at the start.
 */
public final class RecordWatch {
  private static final int SIZE_LIMIT = 16 << 20;

  private final Path directory;
  private final String vmName;
  private final String event;
  private final Set<Path> earlier;
  private String lastTrouble =
      "check that the agent runs on such nodes, with this share as its report-dir and no dry-run";

  /** Call before the eviction. */
  public RecordWatch(Path directory, Plan plan) throws IOException {
    this.directory = directory;
    this.vmName = plan.node().name();
    this.event = plan.event();
    this.earlier = Set.copyOf(files(directory, vmName));
  }

  /** The first final record or, when the time is up, the latest. */
  public NodeRecord await(Duration limit, Duration interval) throws InterruptedException {
    long start = System.nanoTime();
    Optional<NodeRecord> latest = look();
    while (latest.filter(NodeRecord::isFinal).isEmpty()
        && Duration.ofNanos(System.nanoTime() - start).compareTo(limit) < 0) {
      Thread.sleep(interval.toMillis());
      Optional<NodeRecord> next = look();
      latest = next.isPresent() ? next : latest;
    }
    return latest.orElseThrow(
        () ->
            Failure.of(
                "no record from %s reached %s in %s: %s"
                    .formatted(vmName, directory, Text.duration(limit), lastTrouble)));
  }

  /** What is there now. The drill's own event comes before the shutdown that follows it. */
  public Optional<NodeRecord> look() {
    List<NodeRecord> records = new ArrayList<>();
    try {
      for (Path file : files(directory, vmName)) {
        // Opening a pipe would block.
        if (!earlier.contains(file) && Files.isRegularFile(file)) {
          read(file).ifPresent(records::add);
        }
      }
    } catch (IOException e) {
      // A share can fail for a moment, and the node cannot be evicted again.
      lastTrouble = Text.reason(e);
    }
    return records.stream()
        .max(
            comparing((NodeRecord found) -> found.isFor(event)).thenComparing(NodeRecord::isFinal));
  }

  private Optional<NodeRecord> read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      NodeRecord found = NodeRecord.of(file, in.readNBytes(SIZE_LIMIT));
      // The files of "gpu-2" begin with "gpu-" too.
      return found.content().node().vmName().equalsIgnoreCase(vmName)
          ? Optional.of(found)
          : Optional.empty();
    } catch (IOException e) {
      lastTrouble =
          "cannot read %s: %s"
              .formatted(file.getFileName(), Text.reason(e).lines().findFirst().orElse(""));
      return Optional.empty();
    }
  }

  private static List<Path> files(Path directory, String vmName) throws IOException {
    String prefix = vmName.replaceAll("[^A-Za-z0-9._-]", "_") + "-";
    try (Stream<Path> entries = Files.list(directory)) {
      return entries
          .filter(
              file -> {
                String name = file.getFileName().toString();
                return name.regionMatches(true, 0, prefix, 0, prefix.length())
                    && name.endsWith(".json");
              })
          .toList();
    } catch (UncheckedIOException e) {
      throw new IOException(Text.reason(e), e);
    }
  }
}
