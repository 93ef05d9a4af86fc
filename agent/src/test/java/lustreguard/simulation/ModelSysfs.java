package lustreguard.simulation;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;
import lustreguard.lustre.Parameter;
import lustreguard.lustre.Target;
import lustreguard.lustre.WriteStats;

/** /sys/fs/lustre, for the {@link ModelKernel}. */
final class ModelSysfs {
  private final World world;
  private final Trouble trouble;
  private final FlushPromises promises;

  ModelSysfs(World world, Trouble trouble, FlushPromises promises) {
    this.world = world;
    this.trouble = trouble;
    this.promises = promises;
  }

  private Superblock clientOf(String name) {
    return world.superblocks.stream()
        .filter(superblock -> name.endsWith(superblock.instance))
        .findFirst()
        .orElseThrow();
  }

  boolean isGone(String name) {
    return clientOf(name).ended;
  }

  Target target(String name) {
    Superblock superblock = clientOf(name);
    Optional<ModelOst> ost = superblock.client.ost(name);
    return superblock.ended
        ? new Target(name, "", true, -1, 0)
        : new Target(
            name,
            superblock.dead ? "DISCONN" : "FULL",
            ost.map(ModelOst::isActive).orElse(true),
            ost.map(found -> found.hasLocks).orElse(superblock.client.hasMdtLocks) ? 3 : 0,
            ost.map(found -> found.dirty).orElse(0L));
  }

  Optional<WriteStats> writes(String target) {
    ModelClient client = clientOf(target).client;
    return Optional.of(client.ost(target).map(ost -> ost.written).orElse(WriteStats.NONE))
        .filter(stats -> client.hasStats && !isGone(target));
  }

  void dropLocks(String target) throws IOException {
    Superblock superblock = clientOf(target);
    ModelOst ost = superblock.client.ost(target).orElse(null);
    // A call that was blocked is made again, and must then send nothing more.
    boolean isNew = ost == null || !ost.isAwaitedBy("drop");
    if (isNew) {
      promises.beforeDrop(superblock, ost);
      trouble.fail("drop locks");
    }
    if (superblock.dead) {
      throw VirtualLoop.Blocked.forEver();
    }
    if (ost == null) {
      superblock.client.hasMdtLocks = false;
    } else {
      if (isNew) {
        ost.sendAllAtOnce();
      }
      superblock.client.writeOut("drop", List.of(ost));
      ost.hasLocks = ost.dirty > 0;
    }
  }

  Optional<String> read(String name, Parameter parameter) {
    ModelClient client = clientOf(name).client;
    Optional<Long> value =
        switch (parameter) {
          case LOCKED_OBJECTS -> Optional.of(target(name).lockedObjects());
          case UNWRITTEN_BYTES -> client.ost(name).map(ost -> ost.dirty);
          case STATAHEAD_TIMEOUT -> Optional.of(client.statahead);
          default -> client.ost(name).map(ost -> ost.parameters.get(parameter));
        };
    return value.filter(found -> !isGone(name)).map(Object::toString);
  }

  void write(String name, Parameter parameter, String text) throws IOException {
    Superblock superblock = clientOf(name);
    if (superblock.ended) {
      throw new NoSuchFileException(name);
    }
    long value = Long.parseLong(text);
    Optional<ModelOst> found = superblock.client.ost(name);
    boolean isDeactivation = parameter == Parameter.ACTIVE && value == 0;
    if (!isDeactivation || found.orElseThrow().isActive()) {
      trouble.fail("write " + parameter);
      world.history.note(() -> name + ": " + parameter + " = " + value);
      Promises.check(superblock.guarded, "9: tuned a file system that is not guarded");
    }
    if (parameter == Parameter.STATAHEAD_TIMEOUT) {
      superblock.client.statahead = value;
      return;
    }
    ModelOst ost = found.orElseThrow();
    promises.beforeWrite(ost, parameter, value);
    if (!isDeactivation) {
      ost.set(parameter, value);
      return;
    }
    if (ost.isActive()) {
      promises.beforeGivingUp(superblock);
      ost.deactivate(superblock.dead);
    }
    superblock.client.writeOut("deactivation", List.of(ost));
  }
}
