package lustreguard.release;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import lustreguard.linux.Mount;
import lustreguard.state.SavedFileSystem;

/** Other file systems' mounts that an unmount may take along, and {@code restore} brings back. */
final class DisplacedMounts {
  private final Map<String, SavedFileSystem> byPoint = new LinkedHashMap<>();

  DisplacedMounts(List<SavedFileSystem> earlier) {
    earlier.forEach(saved -> byPoint.put(saved.points().get(0), saved));
  }

  /** Returns whether it is new, and so has to be saved. */
  boolean add(Mount mount) {
    SavedFileSystem saved = SavedFileSystem.ofBystander(mount);
    return !saved.equals(byPoint.put(mount.point(), saved));
  }

  List<SavedFileSystem> all() {
    return List.copyOf(byPoint.values());
  }
}
