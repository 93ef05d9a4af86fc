package lustreguard.flush;

import java.time.Duration;
import lustreguard.lustre.Parameter;
import lustreguard.lustre.Target;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.tuning.Limits;
import lustreguard.tuning.Tunable;

/**
 * Keeps one OST's queue of RPCs short. To deactivate a target waits for the RPCs in flight, which
 * takes many seconds where the network is slow.
 */
final class RpcQueue {
  private static final double SECONDS_IN_FLIGHT = 0.25;

  private final Limits limits;
  private final Tunable window;
  private long length;
  private Moment nextChange;

  RpcQueue(Limits limits, String target, Moment now) {
    this.limits = limits;
    window = new Tunable(target, Parameter.RPCS_IN_FLIGHT);
    nextChange = now;
  }

  /**
   * Still long enough to keep the network busy, so it grows again if the network recovers.
   *
   * @param varies make it one longer every other second. Whenever osc_check_rpcs finds the queue
   *     full, the next file loses its turn. With a steady length that is always the same one of
   *     two, which may be a checkpoint beside a large output.
   */
  void fitTo(double bytesPerSecond, boolean varies, Duration betweenChanges, Tick tick) {
    long fitting =
        Math.max(1, (long) (bytesPerSecond * SECONDS_IN_FLIGHT / Target.USUAL_RPC_BYTES));
    long wanted = varies && length == fitting ? fitting + 1 : fitting;
    if (wanted != length && ((!varies && wanted == 1) || tick.hasReached(nextChange))) {
      length = wanted;
      nextChange = tick.now().plus(betweenChanges);
      limits.set(window, Long.toString(length));
    }
  }

  void putBack() {
    limits.remove(window);
  }
}
