package lustreguard.inventory;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import lustreguard.linux.Mount;
import lustreguard.linux.MountTable;
import lustreguard.linux.Unmount;

/** Works out how to take an attachment away without losing any other file system's mount. */
public final class UnmountPlans {
  /** One way, and the other file systems' mounts that it disturbs. */
  public record Plan(Unmount unmount, List<Mount> disturbed) {}

  private final MountGraph graph;
  private final MountTable table;

  private UnmountPlans(MountGraph graph, MountTable table) {
    this.graph = graph;
    this.table = table;
  }

  /** The gentlest first. Each later one is for when a dead server blocks those before it. */
  public static List<Plan> of(MountGraph graph, Attachment attachment, String seal) {
    UnmountPlans planner = new UnmountPlans(graph, attachment.table());
    Mount mount = attachment.mount();
    Optional<String> sealed = Optional.of(seal).filter(unused -> planner.needsSeal(mount));
    List<Plan> plans = new ArrayList<>();
    List<Mount> beneath =
        sealed.isPresent() && attachment.namespace().isOwn() ? planner.beneath(mount) : List.of();
    if (!beneath.isEmpty()) {
      plans.add(planner.plan(mount, beneath, sealed, false));
    }
    plans.add(planner.plan(mount, List.of(), sealed, false));
    // No path leads through a parent whose server is dead, but its own unmount takes ours along.
    for (Mount above : attachment.table().ancestorsOf(mount)) {
      if (!above.isLocal()
          && !above.isAutomount()
          && !above.point().equals("/")
          && !above.point().equals(mount.point())) {
        plans.add(planner.plan(above, List.of(), Optional.empty(), true));
      }
    }
    return plans;
  }

  private boolean needsSeal(Mount mount) {
    return graph.isDirect(mount)
        && !mount.point().equals("/")
        && table
            .parentOf(mount)
            .filter(below -> below.isSeal() && below.point().equals(mount.point()))
            .isEmpty();
  }

  private Plan plan(Mount mount, List<Mount> beneath, Optional<String> seal, boolean putBack) {
    List<Unmount.Cover> covers = covers(mount);
    boolean isOwn = table.namespace().isOwn();
    List<Mount> below = table.descendantsOf(mount);
    // Unmounting a chroot's shared copy of /dev would unmount the node's own /dev/pts too.
    boolean isolate =
        !isOwn
            || putBack
            || below.stream()
                .anyMatch(
                    other ->
                        other.shared()
                            && !graph.contains(other)
                            && !table.childrenOf(other).isEmpty());
    List<Mount> disturbed = new ArrayList<>(putBack ? List.of(mount) : List.of());
    covers.forEach(cover -> disturbed.add(cover.mount()));
    disturbed.addAll(below);
    disturbed.removeIf(other -> !isOwn || graph.contains(other) || other.isSeal());
    return new Plan(
        new Unmount(table.namespace(), mount, covers, beneath, isolate, seal, putBack), disturbed);
  }

  /** At each step of its path, the mounts that a lookup would enter instead, from the top down. */
  private List<Unmount.Cover> covers(Mount mount) {
    List<Mount> way = new ArrayList<>(table.ancestorsOf(mount));
    way.add(0, mount);
    List<Unmount.Cover> covers = new ArrayList<>();
    for (String step : MountTable.stepsTo(mount.point())) {
      Optional<Mount> on =
          way.stream().filter(above -> Mount.isWithin(step, above.point())).findFirst();
      List<Mount> stack = on.map(below -> stackOn(below, step)).orElse(List.of());
      for (int i = stack.size() - 1; i >= 0; i--) {
        covers.add(new Unmount.Cover(stack.get(i), !graph.contains(stack.get(i))));
      }
    }
    return covers;
  }

  private List<Mount> stackOn(Mount below, String point) {
    List<Mount> stack = new ArrayList<>();
    for (Optional<Mount> next = table.childAt(below, point);
        next.isPresent();
        next = table.childAt(next.get(), point)) {
      stack.add(next.get());
    }
    return stack;
  }

  private List<Mount> beneath(Mount mount) {
    List<Mount> beneath = new ArrayList<>();
    for (Mount child : table.childrenOf(mount)) {
      if (child.point().equals(mount.point())) {
        beneath.addAll(graph.contains(child) ? beneath(child) : List.of());
      } else {
        List<Mount> stack = stackOn(mount, child.point());
        Mount top = stack.get(stack.size() - 1);
        beneath.addAll(graph.contains(top) ? beneath(top) : List.of(top));
      }
    }
    return beneath;
  }
}
