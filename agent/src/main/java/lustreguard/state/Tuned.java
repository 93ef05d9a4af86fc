package lustreguard.state;

import java.util.List;

/**
 * The Lustre parameters that the shield has changed, so that any later process can put them back.
 */
public record Tuned(List<Change> changes) {
  public static final String FILE = "tuned.json";

  /** One parameter of one target. */
  public record Change(String target, String parameter, String original, String value) {}

  public Tuned {
    changes = List.copyOf(changes);
  }
}
