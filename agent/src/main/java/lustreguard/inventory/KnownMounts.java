package lustreguard.inventory;

import static java.util.stream.Collectors.toSet;
import static java.util.stream.Collectors.toUnmodifiableSet;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import lustreguard.linux.Device;
import lustreguard.linux.Mount;

/**
 * Where a file system has been seen.
 *
 * @param mounts its attachments in the agent's namespace, as last seen
 * @param points every mount point that it has been seen at, in any namespace
 * @param covered the devices that share a mount point with it, and are on top once it has gone
 * @param overlays those seen to rest on it, whatever their layers' paths have come to mean since
 */
public record KnownMounts(
    Set<String> sources,
    List<Mount> mounts,
    Set<String> points,
    Set<Device> covered,
    Set<String> overlays) {
  static final KnownMounts NOWHERE =
      new KnownMounts(Set.of(), List.of(), Set.of(), Set.of(), Set.of());

  /** Both together. */
  KnownMounts after(KnownMounts earlier) {
    Map<String, Mount> byPoint = new LinkedHashMap<>();
    Stream.concat(earlier.mounts.stream(), mounts.stream())
        .forEach(mount -> byPoint.put(mount.point(), mount));
    return new KnownMounts(
        union(sources, earlier.sources),
        List.copyOf(byPoint.values()),
        union(points, earlier.points),
        union(covered, earlier.covered),
        union(overlays, earlier.overlays));
  }

  KnownMounts under(Set<String> more) {
    return new KnownMounts(sources, mounts, points, covered, union(overlays, more));
  }

  /** With these mounts' sources and mount points too. */
  KnownMounts including(List<Mount> selected) {
    return new KnownMounts(
        union(sources, selected.stream().map(Mount::source).toList()),
        mounts,
        union(points, selected.stream().map(Mount::point).toList()),
        covered,
        overlays);
  }

  /** As the tables show it. With no mount left in the agent's namespace, the last ones stand. */
  KnownMounts in(MountTables tables, Predicate<Mount> owned) {
    List<Mount> here = tables.own().mounts().stream().filter(owned).toList();
    List<Device> stacked = new ArrayList<>();
    for (Mount mount : here) {
      for (Mount above : tables.own().ancestorsOf(mount)) {
        if (above.point().equals(mount.point()) && !above.isSeal()) {
          stacked.add(above.device());
        }
      }
      // Of two other types at a named mount point, nothing says which is meant, so both are
      // guarded.
      for (Mount cover : mount.isLustre() ? tables.own().descendantsOf(mount) : List.<Mount>of()) {
        if (cover.point().equals(mount.point())) {
          stacked.add(cover.device());
        }
      }
    }
    return new KnownMounts(
        sources,
        here.isEmpty() ? mounts : here,
        union(points, tables.mounts().filter(owned).map(Mount::point).collect(toSet())),
        union(covered, stacked),
        overlays);
  }

  private static <T> Set<T> union(Set<T> some, Collection<T> others) {
    return some.containsAll(others)
        ? some
        : Stream.concat(some.stream(), others.stream()).collect(toUnmodifiableSet());
  }
}
