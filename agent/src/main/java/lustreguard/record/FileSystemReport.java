package lustreguard.record;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one file system's release stands.
 *
 * @param outcome null while it is too early to say
 * @param reasons why it is not released
 */
public record FileSystemReport(
    String source,
    String type,
    List<String> mountPoints,
    @Nullable Outcome outcome,
    List<String> reasons,
    List<Step> steps,
    List<Victim> victims) {
  public FileSystemReport {
    requireNonNull(source);
    mountPoints = List.copyOf(mountPoints);
    reasons = List.copyOf(reasons);
    steps = List.copyOf(steps);
    victims = List.copyOf(victims);
  }

  /** What to call it in a line of text. */
  public String label() {
    return mountPoints.isEmpty() ? source : mountPoints.get(0);
  }
}
