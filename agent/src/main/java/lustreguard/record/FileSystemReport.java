package lustreguard.record;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one file system's release stands.
 *
 * @param outcome null while it is too early to say
 * @param reasons why it is not released
 * @param abandoned the unwritten data that was given up
 */
public record FileSystemReport(
    String source,
    String type,
    List<String> mountPoints,
    @Nullable Outcome outcome,
    List<String> reasons,
    List<Step> steps,
    List<Victim> victims,
    List<Abandoned> abandoned) {
  public FileSystemReport {
    requireNonNull(source);
    mountPoints = List.copyOf(mountPoints);
    reasons = List.copyOf(reasons);
    steps = List.copyOf(steps);
    victims = List.copyOf(victims);
    // A stored file may lack this key.
    abandoned = List.copyOf(requireNonNullElse(abandoned, List.of()));
  }

  public long abandonedBytes() {
    return Abandoned.total(abandoned);
  }

  /** What to call it in a line of text. */
  public String label() {
    return mountPoints.isEmpty() ? source : mountPoints.get(0);
  }
}
