package lustreguard.inventory;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import lustreguard.linux.Mount;
import lustreguard.linux.MountTable;
import lustreguard.linux.OtherNamespaces;

/** The node's mounts at one moment. */
public record MountTables(MountTable own, OtherNamespaces others) {
  public static MountTables ownOnly(MountTable own) {
    return new MountTables(own, OtherNamespaces.NONE);
  }

  /** The agent's own first. */
  public List<MountTable> all() {
    List<MountTable> all = new ArrayList<>(List.of(own));
    all.addAll(others.tables());
    return all;
  }

  public Stream<Mount> mounts() {
    return all().stream().flatMap(table -> table.mounts().stream());
  }

  public boolean anyMount(Predicate<Mount> test) {
    for (MountTable table : all()) {
      for (Mount mount : table.mounts()) {
        if (test.test(mount)) {
          return true;
        }
      }
    }
    return false;
  }
}
