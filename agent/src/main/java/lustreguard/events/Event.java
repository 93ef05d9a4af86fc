package lustreguard.events;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * One scheduled event. Any text in it may be empty, and all of it comes from outside.
 *
 * @param notBefore null if the event has started, or its date cannot be read
 */
public record Event(
    String id,
    String type,
    String status,
    @Nullable Instant notBefore,
    List<String> resources,
    String source,
    String description) {
  /** The types that the metrics count. Any other is counted as "Other". */
  public static final List<String> COUNTED_TYPES =
      List.of("Preempt", "Terminate", "Reboot", "Redeploy", "Freeze", "Other");

  private static final Pattern PLAIN = Pattern.compile("[A-Za-z0-9_.-]{1,64}");

  /** The description that the simulator gives its evictions. */
  public static final String SIMULATED = "Simulated by lustre-guard.";

  public Event {
    requireNonNull(id);
    requireNonNull(type);
    resources = List.copyOf(resources);
  }

  /** Stands for a shutdown or a command. The hooks and the journal get the cause as its type. */
  public static Event standingFor(String cause) {
    return new Event("", cause, "", null, List.of(), "", "");
  }

  public Optional<Instant> due() {
    return Optional.ofNullable(notBefore);
  }

  public boolean is(String otherType) {
    return type.equalsIgnoreCase(otherType);
  }

  public boolean hasStarted() {
    return "Started".equalsIgnoreCase(status);
  }

  public boolean isSimulated() {
    return SIMULATED.equals(description);
  }

  public boolean names(String vmName) {
    return resources.stream().anyMatch(vmName::equalsIgnoreCase);
  }

  public boolean namesOnly(String vmName) {
    return names(vmName) && resources.stream().allMatch(vmName::equalsIgnoreCase);
  }

  /** The type and id for a log line, quoted unless they are plain. */
  public String label() {
    return id.isEmpty() ? word(type) : word(type) + " " + word(id);
  }

  private static String word(String text) {
    return PLAIN.matcher(text).matches() ? text : Text.quote(Text.shorten(text, 64));
  }
}
