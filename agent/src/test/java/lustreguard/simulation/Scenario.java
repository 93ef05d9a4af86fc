package lustreguard.simulation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import lustreguard.inventory.Selection;
import lustreguard.linux.Mount;
import lustreguard.node.Role;
import lustreguard.time.Moment;

/** Draws a node: its mounts, namespaces and processes, and the agent's settings. */
final class Scenario {
  private static final long USER = 20001;

  private final World world;
  private final SplittableRandom random;
  private final String point;
  private final boolean isLustre;
  private final List<String> ignored = new ArrayList<>();
  private final List<Runnable> afterTheStart = new ArrayList<>();
  private final ModelMount guarded;
  private boolean isNamed;

  /** Other file systems' mounts on the host, which must be there afterwards. */
  final List<ModelMount> bystanders = new ArrayList<>();

  /** Whether anything that the agent may do frees the file system. */
  boolean canFinish = true;

  boolean hasScheduler;

  /** Null unless it is Lustre. */
  WriteScenario writes;

  /** Whether only an agent that saw it mounted can know which file system its mount point had. */
  boolean needsMemory;

  /** No path has led to it since the agent started, so fanotify cannot be told of it. */
  boolean cannotBeWatched;

  /** Whether the path of an overlay's layer may come to lead to no mount of it, and no seal. */
  private boolean layersMayMislead;

  private boolean hasLookalike;

  Scenario(World world) {
    this.world = world;
    random = world.random;
    isLustre = random.nextBoolean();
    isNamed = !isLustre || random.nextBoolean();
    hasScheduler = draws(4, "a scheduler");
    boolean hasDeadParent = draws(12, "a parent whose server dies");
    point = hasDeadParent ? "/shared/lustre" : "/mnt/lustre";
    if (hasDeadParent) {
      ModelMount parent = bystander("nfs", "/shared");
      afterTheStart.add(() -> parent.superblock.dead = true);
    } else if (draws(8, "a local disk beneath")) {
      bystanderProcess(world.host).holds = bystander("xfs", point);
    }
    guarded = mountGuarded("10.0.0.4@tcp:/lustrefs", point);
    world.history.note(
        () -> (isLustre ? "Lustre" : "another type") + (isNamed ? ", named" : ", found unaided"));
    List<ModelMount> places = drawMounts(hasDeadParent);
    for (int i = random.nextInt(4); i > 0; i--) {
      drawHolder(world.spawn(USER, world.host), places.get(random.nextInt(places.size())));
    }
    for (int i = random.nextInt(3); i > 0; i--) {
      drawNamespace();
    }
    bystanderProcess(world.host);
    world.spawn(0, world.host);
    drawTangles(hasDeadParent);
    if (isLustre) {
      writes = new WriteScenario(world, guarded.superblock);
      if (draws(5, "a backlog")) {
        afterTheStart.add(() -> writes.drawBacklog(canBeSynced()));
      }
    }
    world.settle();
  }

  private boolean canBeSynced() {
    return guarded.attached
        && !point.startsWith("/shared")
        && world.lookUp(world.host, point) == guarded;
  }

  boolean drawsWriter() {
    return isLustre && possibleWriter().isPresent() && world.writes.nextInt(3) == 0;
  }

  void startWriter() {
    possibleWriter().ifPresent(writes::drawWriter);
  }

  private Optional<ModelProcess> possibleWriter() {
    return world.processes.stream()
        .filter(process -> process.holds == guarded && process.role.isJob() && !process.hidden)
        .filter(process -> process.unreadableUntil.nanos() == 0)
        .findFirst();
  }

  private boolean draws(int oneIn, String what) {
    boolean drawn = random.nextInt(oneIn) == 0;
    if (drawn) {
      world.history.note(() -> "drawn: " + what);
    }
    return drawn;
  }

  private ModelMount mountGuarded(String source, String at) {
    Superblock superblock = world.superblock(isLustre ? Mount.LUSTRE : "beegfs", source);
    superblock.guarded = true;
    return world.mount(superblock, world.host, at);
  }

  private ModelMount bystander(String type, String at) {
    bystanders.add(world.mount(world.superblock(type, "bystander" + at), world.host, at));
    return bystanders.get(bystanders.size() - 1);
  }

  private ModelProcess bystanderProcess(ModelNamespace namespace) {
    return world.spawn(USER + 1, namespace);
  }

  /** Returns those through which the file system can be held. */
  private List<ModelMount> drawMounts(boolean hasDeadParent) {
    List<ModelMount> places = new ArrayList<>(List.of(guarded));
    if (draws(4, "a bind")) {
      places.add(world.mount(guarded.superblock, world.host, "/apps"));
    }
    if (isLustre && draws(6, "a second client")) {
      places.add(mountGuarded(guarded.superblock.source, "/scratch"));
    }
    if (isLustre && draws(10, "a second client on top of the first")) {
      places.add(mountGuarded(guarded.superblock.source, point));
    }
    if (draws(6, "an overlay on it")) {
      places.add(overlay(world.host, guarded, point + "/job"));
    }
    if (!hasDeadParent && draws(6, "an ignored mount beneath")) {
      bystanderProcess(world.host).holds = bystander("nfs", point + "/home");
      ignored.add(point + "/home");
    }
    if (isLustre && draws(8, "another Lustre of the same name, which is ignored")) {
      Superblock archive = world.superblock(Mount.LUSTRE, "10.0.0.9@tcp:/lustrefs");
      bystanders.add(world.mount(archive, world.host, "/archive"));
      bystanderProcess(world.host).holds = bystanders.get(bystanders.size() - 1);
      ignored.add("/archive");
    }
    return places;
  }

  private ModelMount overlay(ModelNamespace namespace, ModelMount layer, String path) {
    Superblock superblock = world.superblock("overlay", "overlay");
    superblock.options = "ro,lowerdir=" + path + ":/empty";
    ModelMount overlay = world.mount(superblock, namespace, "/merged" + world.superblocks.size());
    overlay.layers.add(layer);
    return overlay;
  }

  private void drawHolder(ModelProcess process, ModelMount place) {
    process.holds = place;
    process.checkpoint =
        random.nextInt(4) == 0
            ? null
            : Duration.ofMillis(random.nextInt(random.nextBoolean() ? 10 : 2500));
    process.letsGo = random.nextInt(10) == 0;
    if (hasScheduler && random.nextBoolean()) {
      process.role = Role.SCHEDULED_JOB;
    } else if (draws(10, "a FUSE daemon")) {
      process.role = Role.FUSE_DAEMON;
    } else if (draws(10, "a daemon")) {
      process.role = Role.DAEMON;
    }
    if (draws(15, "a holder that is stuck on FUSE")) {
      process.stuckOnFuse = true;
    }
    if (draws(15, "a holder that takes long to read")) {
      process.unreadableUntil = new Moment(random.nextLong(Duration.ofSeconds(6).toNanos()));
    }
  }

  private void drawNamespace() {
    ModelNamespace namespace = world.unshare(random.nextBoolean());
    ModelMount copy = world.lookUp(namespace, point);
    if (draws(5, "a container that has a local disk at the same path")) {
      hasLookalike = isNamed;
      layersMayMislead = true;
      world.detach(copy);
      ModelMount disk = world.mount(world.superblock("xfs", "nvme"), namespace, point);
      bystanderProcess(namespace).holds = overlay(namespace, disk, point + "/job");
    } else if (draws(5, "a namespace that is only pinned")) {
      namespace.pinned = true;
    } else if (draws(5, "a namespace whose copies are locked")) {
      world.mounts.stream()
          .filter(mount -> mount.namespace == namespace)
          .forEach(mount -> mount.locked = true);
      boolean isRoots = random.nextInt(4) == 0;
      world.spawn(isRoots ? 0 : USER, namespace);
      canFinish &= !isRoots;
    } else if (draws(2, "a job in a container")) {
      drawHolder(
          world.spawn(USER, namespace),
          random.nextInt(4) == 0 ? overlay(namespace, copy, point + "/job") : copy);
    } else {
      bystanderProcess(namespace);
    }
  }

  private void drawTangles(boolean hasDeadParent) {
    if (draws(10, "a holder that /proc does not show")) {
      ModelProcess process = world.spawn(random.nextInt(3) == 0 ? 0 : USER, world.host);
      process.holds = guarded;
      process.hidden = true;
      if (hasScheduler && process.isSweepable()) {
        process.role = Role.SCHEDULED_JOB;
        process.checkpoint = null;
      }
      canFinish &= process.isSweepable();
    }
    if (isLustre && draws(15, "a dead Lustre server")) {
      afterTheStart.add(() -> guarded.superblock.dead = true);
      canFinish = false;
    }
    if (hasDeadParent) {
      return;
    }
    if (draws(10, "a cover over its parent")) {
      Runnable cover = () -> bystanderProcess(world.host).holds = bystander("ext4", "/mnt");
      if (random.nextBoolean()) {
        cover.run();
      } else {
        afterTheStart.add(cover);
      }
    } else if (isLustre && draws(10, "a cover on top of it")) {
      bystanderProcess(world.host).holds = bystander("ramfs", point);
      layersMayMislead = true;
    } else if (bystanders.isEmpty() && draws(8, "somebody else has unmounted it")) {
      // Another type that nothing shows at its mount point is nobody's to guard, unless it was
      // seen.
      boolean canBeFound =
          isLustre
              || (world.mounts.stream()
                      .filter(mount -> mount.superblock.guarded)
                      .allMatch(mount -> mount.point.equals(point))
                  && isKeptByAContainer());
      boolean isOnlyOneOnHost =
          world.mounts.stream()
              .noneMatch(
                  mount ->
                      mount != guarded && mount.namespace == world.host && mount.keepsGuarded());
      layersMayMislead = true;
      needsMemory = hasLookalike || (isNamed && !isOnlyOneOnHost);
      if (canBeFound
          && !needsMemory
          && isOnlyOneOnHost
          && !wouldOrphanAnOverlay()
          && random.nextBoolean()) {
        world.history.note(() -> "before the agent started");
        world.detach(guarded);
        cannotBeWatched = true;
      } else {
        afterTheStart.add(() -> world.detach(guarded));
      }
    }
  }

  /** A stated limit: nothing ties an overlay to a layer that went before the agent started. */
  private boolean wouldOrphanAnOverlay() {
    return world.mounts.stream()
        .flatMap(mount -> mount.layers.stream())
        .anyMatch(layer -> layer.superblock.guarded && layer.master != null);
  }

  private boolean isKeptByAContainer() {
    return world.mounts.stream()
        .anyMatch(
            mount ->
                mount.attached
                    && mount.superblock.guarded
                    && mount.namespace != world.host
                    && mount.master == null
                    && outlastsTheJobs(mount.namespace));
  }

  /** Slurm may end its jobs before the agent's first look at their namespaces has answered. */
  private boolean outlastsTheJobs(ModelNamespace namespace) {
    return namespace.pinned
        || world.processes.stream()
            .anyMatch(it -> it.namespace == namespace && it.role != Role.SCHEDULED_JOB);
  }

  /** A stated limit: only saved state then ties an overlay to the file system, once unmounted. */
  boolean needsSavedState() {
    return layersMayMislead
        && world.mounts.stream().anyMatch(mount -> !mount.layers.isEmpty() && mount.keepsGuarded());
  }

  /** What befalls the node once the agent has seen it. */
  void goOn() {
    afterTheStart.forEach(Runnable::run);
    afterTheStart.clear();
    world.settle();
  }

  Selection selection() {
    return new Selection(isNamed ? List.of(point) : List.of(), ignored);
  }
}
