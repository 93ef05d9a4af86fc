package lustreguard.publish;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.List;
import lustreguard.events.Event;
import lustreguard.events.PollHealth;
import lustreguard.inventory.FileSystem;
import lustreguard.shield.Exposure;
import org.jspecify.annotations.Nullable;

/**
 * What a running agent has seen and done, as {@code status} shows it.
 *
 * @param events those that Azure now lists for this VM
 */
public record Status(
    Self agent,
    PollHealth polling,
    List<GuardedFileSystem> guarded,
    List<ListedEvent> events,
    Exposure exposure) {
  public Status {
    requireNonNull(exposure);
  }

  /** The agent's process. The VM's name is null until it is known. */
  public record Self(
      int pid,
      String version,
      Instant startedAt,
      String endpoint,
      @Nullable String vmName,
      boolean dryRun) {}

  /** One guarded file system. */
  public record GuardedFileSystem(String source, String type, List<String> mountPoints) {
    public static GuardedFileSystem of(FileSystem fileSystem) {
      return new GuardedFileSystem(
          fileSystem.source(), fileSystem.type(), fileSystem.mountPoints());
    }
  }

  /** An {@link Event} with one more key. */
  public record ListedEvent(
      String id,
      String type,
      String status,
      @Nullable Instant notBefore,
      List<String> resources,
      String source,
      String description,
      boolean acknowledged) {
    public static ListedEvent of(Event event, boolean acknowledged) {
      return new ListedEvent(
          event.id(),
          event.type(),
          event.status(),
          event.notBefore(),
          event.resources(),
          event.source(),
          event.description(),
          acknowledged);
    }

    public Event event() {
      return new Event(id, type, status, notBefore, resources, source, description);
    }
  }
}
