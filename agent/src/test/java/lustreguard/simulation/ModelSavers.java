package lustreguard.simulation;

import java.time.Duration;
import java.util.SplittableRandom;
import lustreguard.linux.Disposition;
import lustreguard.linux.Liveness;
import lustreguard.node.Role;
import lustreguard.time.GracePeriod;

/**
 * Draws what the node's processes do with their signals: who saves, for how long, and through whom.
 */
final class ModelSavers {
  /** Past any short notice. With a long one, even a save that is stuck ends then. */
  static final Duration LONGEST_SAVE = Duration.ofSeconds(32);

  private static final Duration AT_ONCE = Duration.ofMillis(10);

  /** Whether the three grace settings are auto. */
  final boolean isAuto;

  private final World world;
  private final SplittableRandom random;

  ModelSavers(World world, SplittableRandom random) {
    this.world = world;
    this.random = random;
    // The fewer, because each long save is thousands of turns.
    isAuto = random.nextInt(3) == 0;
  }

  GracePeriod period(Duration length, GracePeriod auto) {
    return isAuto ? new GracePeriod(length, auto.extension()) : GracePeriod.fixed(length);
  }

  /** Once the processes and the jobs are there. */
  void draw() {
    world.history.note(() -> "the grace is " + (isAuto ? "auto" : "set"));
    for (ModelProcess process : world.processes) {
      if (process.checkpoint == null) {
        process.disposition = random.nextInt(8) == 0 ? Disposition.HANDLED : Disposition.IGNORED;
      } else if (process.letsGo || process.checkpoint.compareTo(AT_ONCE) >= 0) {
        process.disposition = Disposition.HANDLED;
      }
      if (process.disposition == Disposition.HANDLED) {
        drawSave(process);
      }
      if (process.job != null && process == process.job.script) {
        drawWarning(process.job);
      }
    }
  }

  private void drawSave(ModelProcess saver) {
    if (saver.checkpoint != null && saver.role.isJob() && random.nextInt(3) == 0) {
      saver.checkpoint =
          Duration.ofMillis(3000 + random.nextInt(random.nextInt(4) == 0 ? 15_000 : 3000));
    }
    if (random.nextInt(5) == 0) {
      saver.dispositionInHandler = random.nextBoolean() ? Disposition.IGNORED : Disposition.DEFAULT;
    }
    Duration lasts = saver.checkpoint == null || saver.letsGo ? LONGEST_SAVE : saver.checkpoint;
    Duration writes = random.nextBoolean() ? lasts : Duration.ZERO;
    boolean hasHelper =
        isAuto
            && saver.role == Role.ORDINARY
            && saver.holds != null
            && !saver.hidden
            && random.nextInt(4) == 0;
    saver.writesFor = hasHelper ? Duration.ZERO : writes;
    saver.onSigterm =
        () -> {
          if (isAuto) {
            world.loop.after(lasts, () -> world.exit(saver));
          }
          if (hasHelper) {
            world.loop.after(Duration.ofMillis(400), () -> startHelper(saver, writes));
          }
        };
    world.history.note(
        () -> "pid " + saver.id.pid() + " would save for " + lasts + ", and write for " + writes);
  }

  private void startHelper(ModelProcess saver, Duration writes) {
    if (saver.liveness == Liveness.RUNNING && saver.holds != null && saver.holds.attached) {
      ModelProcess helper = world.spawn(saver.uid, saver.namespace);
      helper.parent = saver;
      helper.holds = saver.holds;
      helper.writesFor = writes;
      world.history.note(() -> "pid " + saver.id.pid() + " starts pid " + helper.id.pid());
    }
  }

  private void drawWarning(ModelJob job) {
    if (job.afterWarning == null) {
      job.onWarning = random.nextBoolean() ? Disposition.HANDLED : Disposition.IGNORED;
    } else if (random.nextInt(3) == 0) {
      job.afterWarning = Duration.ofMillis(2000 + random.nextInt(5000));
    }
  }
}
