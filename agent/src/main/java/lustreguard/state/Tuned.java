package lustreguard.state;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The Lustre parameters that have been changed, so that any later process can put them back. */
public record Tuned(List<Change> changes) {
  public static final String FILE = "tuned.json";
  public static final Tuned NONE = new Tuned(List.of());

  /**
   * One parameter of one target.
   *
   * @param previous what it still is, if the process has died before it wrote the value
   */
  public record Change(
      String target, String parameter, String original, String value, @Nullable String previous) {}

  public Tuned {
    changes = List.copyOf(changes);
  }
}
