package lustreguard.state;

import java.util.List;

/** The file systems that were being guarded, mounted or not. */
public record Guarded(List<SavedFileSystem> fileSystems) {
  public static final String FILE = "guarded.json";

  public Guarded {
    fileSystems = List.copyOf(fileSystems);
  }
}
