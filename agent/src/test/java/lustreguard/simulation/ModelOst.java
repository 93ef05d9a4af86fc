package lustreguard.simulation;

import java.time.Duration;
import lustreguard.linux.Liveness;
import lustreguard.time.Moment;

/** One client's unwritten data for its OST, and the network that carries it. */
final class ModelOst {
  static final long DEFAULT_RPCS = 8;

  private final VirtualLoop loop;
  private final Superblock client;
  private Moment asOf;
  private double bytes;

  /** In bytes a second. */
  double bandwidth = 1e9;

  /** False for scattered pages, which wait for a sync, a dropped lock or the teardown. */
  boolean isFlowing;

  /** Replaces what is written for as long as it runs, if there is one. */
  ModelProcess writer;

  boolean active = true;
  long rpcs = DEFAULT_RPCS;
  long discarded;

  ModelOst(VirtualLoop loop, Superblock client) {
    this.loop = loop;
    this.client = client;
    asOf = loop.now();
    bytes = 4096;
  }

  void fill(double amount) {
    unwritten();
    bytes = amount;
  }

  long unwritten() {
    boolean isRefilled =
        writer != null && writer.liveness == Liveness.RUNNING && writer.holdsGuarded();
    if (isFlowing && !client.dead && !isRefilled) {
      bytes = Math.max(0, bytes - bandwidth * loop.now().since(asOf).toNanos() / 1e9);
    }
    asOf = loop.now();
    return (long) bytes;
  }

  Duration timeToWrite() {
    return client.dead
        ? Duration.ofDays(1)
        : Duration.ofNanos((long) (unwritten() / bandwidth * 1e9));
  }

  void flow() {
    unwritten();
    isFlowing = true;
  }

  /** Blocks the call until all is written or discarded. */
  void writeOut() {
    flow();
    if (timeToWrite().toMillis() > 0 && unwritten() > 0) {
      throw new VirtualLoop.Blocked(() -> unwritten() == 0);
    }
    bytes = 0;
  }

  void deactivate() {
    discarded += unwritten();
    bytes = 0;
    active = false;
  }
}
