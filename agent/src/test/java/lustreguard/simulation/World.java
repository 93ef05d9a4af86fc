package lustreguard.simulation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import lustreguard.linux.Device;
import lustreguard.linux.Liveness;
import lustreguard.linux.Mount;

/**
 * The model of a node's kernel: what refers to what, and so when a file system ends. As in Linux,
 * mount ids and device numbers are handed out lowest first, and so are soon reused.
 */
final class World {
  final VirtualLoop loop;
  final SplittableRandom random;

  /** For what is written to Lustre, so that a change there leaves a seed's other draws alone. */
  final SplittableRandom writes;

  final History history;
  final List<Superblock> superblocks = new ArrayList<>();
  final List<ModelMount> mounts = new ArrayList<>();
  final List<ModelNamespace> namespaces = new ArrayList<>();
  final List<ModelProcess> processes = new ArrayList<>();
  final ModelNamespace host;
  Consumer<ModelProcess> onExit = process -> {};
  Runnable onHostChange = () -> {};

  World(VirtualLoop loop, SplittableRandom random, SplittableRandom writes, History history) {
    this.loop = loop;
    this.random = random;
    this.writes = writes;
    this.history = history;
    host = new ModelNamespace(0);
    namespaces.add(host);
    host.root = attach(superblock("ext4", "/dev/sda1"), host, null, "/");
  }

  Superblock superblock(String type, String source) {
    BitSet taken = new BitSet();
    superblocks.stream()
        .filter(other -> !other.ended && other.device.major() == 0)
        .forEach(other -> taken.set(other.device.minor()));
    Device device =
        switch (type) {
          case Mount.LUSTRE -> Superblock.LUSTRE;
          case "xfs" -> new Device(259, superblocks.size());
          default -> new Device(0, taken.nextClearBit(20));
        };
    Superblock made = new Superblock(type, source, device, superblocks.size());
    made.client = made.isLustre() ? new ModelClient(loop, made) : null;
    superblocks.add(made);
    return made;
  }

  /** Mounts on whatever the path leads to, and in the namespaces that follow the host's. */
  ModelMount mount(Superblock superblock, ModelNamespace namespace, String point) {
    ModelMount parent = lookUp(namespace, point);
    ModelMount made = attach(superblock, namespace, parent, point);
    for (ModelMount follower : List.copyOf(mounts)) {
      if (follower.attached && follower.master == parent) {
        // It is tucked beneath whatever that namespace has mounted there.
        List<ModelMount> there =
            childrenOf(follower).stream().filter(child -> child.point.equals(point)).toList();
        ModelMount copy = attach(superblock, follower.namespace, follower, point);
        copy.master = made;
        there.forEach(child -> child.parent = copy);
      }
    }
    return made;
  }

  private ModelMount attach(
      Superblock superblock, ModelNamespace namespace, ModelMount parent, String point) {
    BitSet taken = new BitSet();
    mounts.forEach(mount -> taken.set(mount.id));
    ModelMount made = new ModelMount(taken.nextClearBit(1), superblock, namespace, parent, point);
    mounts.add(made);
    return made;
  }

  ModelNamespace unshare(boolean followsHost) {
    ModelNamespace made = new ModelNamespace(namespaces.size());
    namespaces.add(made);
    made.root = copy(host.root, made, null, followsHost);
    return made;
  }

  private ModelMount copy(
      ModelMount original, ModelNamespace namespace, ModelMount parent, boolean follows) {
    ModelMount made = attach(original.superblock, namespace, parent, original.point);
    made.layers.addAll(original.layers);
    made.master = follows ? original : null;
    for (ModelMount child : childrenOf(original)) {
      copy(child, namespace, made, follows);
    }
    return made;
  }

  List<ModelMount> childrenOf(ModelMount parent) {
    return mounts.stream().filter(mount -> mount.attached && mount.parent == parent).toList();
  }

  /** The mount that the path leads into. */
  ModelMount lookUp(ModelNamespace namespace, String path) {
    ModelMount reached = namespace.root;
    while (true) {
      ModelMount next = null;
      for (ModelMount mount : mounts) {
        if (mount.attached
            && mount.parent == reached
            && Mount.isWithin(path, mount.point)
            && (next == null || mount.point.length() < next.point.length())) {
          next = mount;
        }
      }
      if (next == null) {
        return reached;
      }
      reached = next;
    }
  }

  /** A lazy unmount. Call {@link #settle} afterwards. */
  void detach(ModelMount target) {
    List<ModelMount> going =
        mounts.stream()
            .filter(mount -> mount.attached && (mount == target || mount.isBelow(target)))
            .toList();
    going.forEach(mount -> mount.attached = false);
    for (ModelMount follower : List.copyOf(mounts)) {
      if (follower.attached && follower.master == target) {
        // What that namespace has mounted over it stays.
        childrenOf(follower).stream()
            .filter(child -> child.master == null && child.point.equals(follower.point))
            .forEach(child -> child.parent = follower.parent);
        detach(follower);
      }
    }
  }

  ModelProcess spawn(long uid, ModelNamespace namespace) {
    ModelProcess process = new ModelProcess(100 + processes.size(), uid, namespace);
    processes.add(process);
    return process;
  }

  void exit(ModelProcess process) {
    if (process.liveness != Liveness.RUNNING) {
      return;
    }
    catchUp();
    process.liveness = Liveness.EXITING;
    process.exitedAt = loop.now();
    onExit.accept(process);
    processes.stream().filter(child -> child.parent == process).toList().forEach(this::exit);
    loop.after(Duration.ofMillis(random.nextInt(20)), () -> finishExiting(process));
  }

  void finishExiting(ModelProcess process) {
    if (process.liveness == Liveness.EXITING && !process.stuckOnFuse) {
      process.liveness = Liveness.GONE;
      history.note(() -> "pid " + process.id.pid() + " has ended");
      letGo(process);
    }
  }

  /** Before a writer begins or ends. */
  void catchUp() {
    superblocks.stream().filter(Superblock::isLustre).forEach(lustre -> lustre.client.catchUp());
  }

  void letGo(ModelProcess process) {
    catchUp();
    if (process.holdsGuarded()) {
      process.heldUntil = loop.now();
    }
    process.holds = null;
    settle();
  }

  /** Ends whatever nothing refers to any more. */
  void settle() {
    for (ModelNamespace namespace : namespaces) {
      namespace.ended |=
          namespace != host
              && !namespace.pinned
              && processes.stream()
                  .noneMatch(
                      process ->
                          process.namespace == namespace && process.liveness != Liveness.GONE);
    }
    Set<ModelMount> live = new HashSet<>();
    for (ModelMount mount : mounts) {
      mount.attached &= !mount.namespace.ended;
      if (mount.attached) {
        keep(mount, live);
      }
    }
    for (ModelProcess process : processes) {
      if (process.holds != null) {
        keep(process.holds, live);
      }
    }
    mounts.retainAll(live);
    for (Superblock superblock : superblocks) {
      if (!superblock.ended
          && !superblock.tearingDown
          && mounts.stream().noneMatch(mount -> mount.superblock == superblock)) {
        superblock.tearingDown = true;
        if (superblock.isLustre()) {
          superblock.client.sendAll();
          loop.after(Duration.ofMillis(1 + random.nextInt(300)), () -> end(superblock));
        } else {
          superblock.dead = false;
          end(superblock);
        }
      }
    }
  }

  private static void keep(ModelMount mount, Set<ModelMount> live) {
    live.add(mount);
    mount.layers.forEach(layer -> keep(layer, live));
  }

  private void end(Superblock superblock) {
    if (!superblock.dead && superblock.isLustre() && superblock.client.unwritten() > 0) {
      loop.after(Duration.ofMillis(200), () -> end(superblock));
    } else if (!superblock.dead) {
      superblock.ended = true;
      superblock.endedAt = loop.now();
      history.note(() -> superblock.source + " has left the kernel");
    }
  }

  boolean isReleased() {
    return superblocks.stream().noneMatch(superblock -> superblock.guarded && !superblock.ended);
  }
}
