package lustreguard.linux;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The mounts of one namespace at one moment, and how paths lead to them. */
public final class MountTable {
  private final Namespace namespace;
  private final List<Mount> mounts;
  private final Map<Integer, Mount> byId = new HashMap<>();
  // By the parent's id and then by the mount point. A root's parent is not listed, and counts as
  // -1.
  private final Map<Integer, Map<String, Mount>> children = new HashMap<>();

  public MountTable(Namespace namespace, List<Mount> mounts) {
    this.namespace = namespace;
    this.mounts = mounts;
    for (Mount mount : mounts) {
      byId.put(mount.id(), mount);
    }
    for (Mount mount : mounts) {
      int parent = parentOf(mount).isPresent() ? mount.parentId() : -1;
      children.computeIfAbsent(parent, unused -> new LinkedHashMap<>()).put(mount.point(), mount);
    }
  }

  /** The agent's own namespace. */
  public static MountTable own() throws IOException {
    List<Mount> mounts = new ArrayList<>();
    MountInfo.read(Proc.ROOT, "self/mountinfo", mounts::add);
    return new MountTable(Namespace.own(), mounts);
  }

  public Namespace namespace() {
    return namespace;
  }

  public List<Mount> mounts() {
    return mounts;
  }

  public Optional<Mount> parentOf(Mount mount) {
    return Optional.ofNullable(mount.parentId() == mount.id() ? null : byId.get(mount.parentId()));
  }

  public Collection<Mount> childrenOf(Mount mount) {
    return children.getOrDefault(mount.id(), Map.of()).values();
  }

  /** From the parent up to the root. */
  public List<Mount> ancestorsOf(Mount mount) {
    List<Mount> ancestors = new ArrayList<>();
    for (Optional<Mount> next = parentOf(mount);
        next.isPresent() && ancestors.size() < mounts.size();
        next = parentOf(next.get())) {
      ancestors.add(next.get());
    }
    return ancestors;
  }

  /** Each after its parent. */
  public List<Mount> descendantsOf(Mount mount) {
    List<Mount> found = new ArrayList<>(childrenOf(mount));
    for (int i = 0; i < found.size() && found.size() <= mounts.size(); i++) {
      found.addAll(childrenOf(found.get(i)));
    }
    return found;
  }

  /** The mount that is attached to the parent at exactly this path. */
  public Optional<Mount> childAt(Mount parent, String point) {
    return Optional.ofNullable(children.getOrDefault(parent.id(), Map.of()).get(point));
  }

  public Optional<Mount> root() {
    return Optional.ofNullable(children.getOrDefault(-1, Map.of()).get("/"));
  }

  /** The mount that a path without links leads into. */
  public Optional<Mount> containing(String path) {
    Mount reached = root().orElse(null);
    for (String step : stepsTo(path)) {
      // Each step takes the mount that a lookup meets first, which hides the deeper ones.
      for (Mount next;
          (next = children.getOrDefault(reached == null ? -1 : reached.id(), Map.of()).get(step))
              != null; ) {
        reached = next;
      }
    }
    return Optional.ofNullable(reached);
  }

  /** The mount on top at exactly this path. */
  public Optional<Mount> at(String point) {
    return containing(point).filter(mount -> mount.point().equals(point));
  }

  /** "/a" and "/a/b" for "/a/b". */
  public static List<String> stepsTo(String path) {
    List<String> steps = new ArrayList<>();
    for (int end = 1; end < path.length(); ) {
      end = path.indexOf('/', end + 1);
      end = end < 0 ? path.length() : end;
      steps.add(path.substring(0, end));
    }
    return steps;
  }
}
