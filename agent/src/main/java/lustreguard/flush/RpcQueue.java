package lustreguard.flush;

import java.time.Duration;
import lustreguard.journal.Log;
import lustreguard.lustre.Target;
import lustreguard.text.Text;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import org.jspecify.annotations.Nullable;

/**
 * Shortens one target's queue of RPCs, and puts it back. To deactivate a target waits for the RPCs
 * in flight, which takes many seconds where the network is slow.
 */
final class RpcQueue {
  // Lustre's default. 2.15 does not show the real one in sysfs.
  private static final long RPC_BYTES = 4 << 20;
  private static final double SECONDS_IN_FLIGHT = 0.25;
  private static final Duration BETWEEN_CHANGES = Duration.ofSeconds(1);

  private final FlushActions actions;
  private final Target target;
  private final Log log;
  private final Call<Long> original;
  private long wanted = Long.MAX_VALUE;
  private long applied = Long.MAX_VALUE;
  private @Nullable Call<Boolean> change;

  RpcQueue(FlushActions actions, Target target, Log log) {
    this.actions = actions;
    this.target = target;
    this.log = log;
    original = actions.readRpcLimit(target.name());
  }

  /** Still long enough to keep the network busy, so it grows again if the network recovers. */
  void fitTo(double bytesPerSecond) {
    wanted = Math.max(1, (long) (bytesPerSecond * SECONDS_IN_FLIGHT / RPC_BYTES));
  }

  /**
   * Makes it one longer every other second. Whenever osc_check_rpcs finds the queue full, the next
   * file loses its turn. With a steady length that is always the same one of two, which may be a
   * checkpoint beside a large output.
   */
  void vary() {
    if (applied == wanted) {
      wanted++;
    }
  }

  void putBack() {
    wanted = Long.MAX_VALUE;
  }

  /** Returns whether it has nothing left to do. */
  boolean advance(Tick tick) {
    long most = original.value().orElse(-1L);
    long limit = Math.min(wanted, most);
    if (most < 1 || limit == Math.min(applied, most)) {
      return true;
    }
    if (change != null
        && !(wanted > most && change.isDone())
        && !tick.hasReached(change.started().plus(BETWEEN_CHANGES))) {
      return false;
    }
    if (change == null) {
      log.warn(
          target.label()
              + " will not take its "
              + Text.bytes(target.dirtyBytes())
              + " in time at this rate: shortening its queue of RPCs");
    }
    applied = limit;
    change = actions.limitRpcs(target.name(), limit);
    return true;
  }
}
