package lustreguard.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import lustreguard.journal.Log;
import lustreguard.journal.Outage;
import lustreguard.linux.AtomicFile;
import lustreguard.text.JsonCodec;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;

/** The store under {@code state-dir}. */
public final class StateDirectory implements Store {
  private static final int FORMAT = 1;
  private static final Set<String> ENVELOPE = Set.of("format", "bootId");

  private final Path directory;
  private final String bootId;
  private final Log log;
  private final Outage outage;
  private final AtomicReference<@Nullable FileChannel> lock = new AtomicReference<>();

  public StateDirectory(Path directory, String bootId, Log log) {
    this.directory = directory;
    this.bootId = bootId;
    this.log = log;
    outage =
        new Outage(
            log,
            "cannot save progress in " + directory + ", and will go on without",
            "progress is being saved again");
  }

  /** Where the socket and the locks are, which only root may reach. */
  public static Path createControlDirectory(Path stateDirectory) throws IOException {
    Path control = Files.createDirectories(stateDirectory.resolve("control"));
    return Files.setPosixFilePermissions(control, PosixFilePermissions.fromString("rwx------"));
  }

  @Override
  public <T> Optional<T> read(String name, Class<T> type) {
    Path file = directory.resolve(name);
    try {
      if (!Files.exists(file)) {
        return Optional.empty();
      }
      byte[] content = Files.readAllBytes(file);
      Map<String, Object> fields = JsonCodec.EXACT.mapFrom(content);
      return bootId.equals(fields.get("bootId")) && !ENVELOPE.containsAll(fields.keySet())
          ? Optional.of(JsonCodec.EXACT.beanFrom(type, content))
          : Optional.empty();
    } catch (IOException | RuntimeException e) {
      log.warn("ignoring " + file + ", which cannot be read: " + Text.reason(e));
      return Optional.empty();
    }
  }

  @Override
  public void write(String name, Object content) {
    try {
      // The envelope's keys stand beside the content's, so it takes the place of the last brace.
      String fields = JsonCodec.EXACT.asString(content);
      String envelope = JsonCodec.EXACT.asString(Map.of("format", FORMAT, "bootId", bootId));
      String json =
          fields.equals("{}")
              ? envelope
              : fields.substring(0, fields.length() - 1) + "," + envelope.substring(1);
      if (!Files.isDirectory(directory)) {
        Files.createDirectories(directory);
      }
      AtomicFile.writeForThisBoot(directory.resolve(name), (json + "\n").getBytes(UTF_8));
      outage.up();
    } catch (IOException e) {
      outage.down(Text.reason(e));
    }
  }

  @Override
  public boolean tryLock() {
    if (lock.get() != null) {
      return true;
    }
    try {
      FileChannel file =
          FileChannel.open(
              createControlDirectory(directory).resolve("release.lock"),
              StandardOpenOption.CREATE,
              StandardOpenOption.WRITE);
      if (file.tryLock() == null) {
        file.close();
        return false;
      }
      lock.set(file);
    } catch (IOException | OverlappingFileLockException e) {
      // A second SIGTERM does less harm than no release.
    }
    return true;
  }

  @Override
  public void unlock() {
    try (FileChannel file = lock.getAndSet(null)) {
      // To close it is to unlock it.
    } catch (IOException e) {
      outage.down(Text.reason(e));
    }
  }
}
