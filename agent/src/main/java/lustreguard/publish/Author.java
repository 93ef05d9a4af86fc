package lustreguard.publish;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import lustreguard.linux.Liveness;
import lustreguard.linux.ProcessId;
import lustreguard.linux.Processes;

/**
 * The process that wrote a note. A reader on the same machine can look for it, and need not wait
 * for its silence to tell.
 *
 * @param place the boot and the PID namespace in which the pid means something, or ""
 */
public record Author(String place, int pid, long startTicks) {
  public static final Author UNKNOWN = new Author("", 0, 0);

  public Author {
    requireNonNull(place);
  }

  /** Unknown where there is no /proc, or an operator's machine cannot load the native library. */
  public static Author self() {
    try {
      String place =
          Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip()
              + " "
              + Files.readSymbolicLink(Path.of("/proc/self/ns/pid"));
      return Processes.find(Processes.OWN_PID)
          .map(own -> new Author(place, own.pid(), own.id().startTicks()))
          .orElse(UNKNOWN);
    } catch (IOException | LinkageError e) {
      return UNKNOWN;
    }
  }

  /** Empty unless the reader is in the same place, and may see everybody's processes. */
  public Optional<Boolean> isRunning(Author reader) {
    if (place.isEmpty() || !place.equals(reader.place()) || Processes.find(1).isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(Processes.liveness(new ProcessId(pid, startTicks)) == Liveness.RUNNING);
  }
}
