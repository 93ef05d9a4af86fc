package lustreguard.simulation;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import lustreguard.lustre.Parameter;
import lustreguard.lustre.WriteStats;

/**
 * One client's connection to one OST: its unwritten pages, and the limits on them. It follows
 * osc_cache.c and lproc_osc.c of Lustre 2.17.0.
 */
final class ModelOst {
  static final long MIB = 1 << 20;
  static final long RPC = 4 * MIB;

  private static final class Extent {
    final ModelFile file;
    long bytes;

    Extent(ModelFile file) {
      this.file = file;
    }
  }

  final String name;
  final Map<Parameter, Long> site = new EnumMap<>(Parameter.class);
  final Map<Parameter, Long> parameters = new EnumMap<>(Parameter.class);
  private final Deque<Extent> extents = new ArrayDeque<>();
  // How much must have left the cache for each waiting sync or drop to return.
  private final Map<String, Long> awaited = new HashMap<>();
  private double carried;
  private long accepted;
  private long requestedUpTo;
  // A dropped lock sends all that it covers, whatever the window.
  private long sentAtOnceUpTo;

  long dirty;
  long discarded;
  WriteStats written = WriteStats.NONE;
  boolean hasLocks = true;

  /** It has no locks and has disconnected, so the next write connects. */
  boolean isIdle;

  /** Its server takes nothing, though the client has yet to notice. */
  boolean isSilent;

  /** Scattered pages wait for a sync, a dropped lock, a waiting writer or the teardown. */
  boolean isScattered;

  ModelOst(String name) {
    this.name = name;
    setBySite(Parameter.ACTIVE, 1);
    setBySite(Parameter.RPCS_IN_FLIGHT, 8);
    setBySite(Parameter.MAX_DIRTY_MB, 2000);
    setBySite(Parameter.LOCK_AGE, 600_000);
  }

  void setBySite(Parameter parameter, long value) {
    site.put(parameter, value);
    parameters.put(parameter, value);
  }

  void set(Parameter parameter, long value) {
    parameters.put(parameter, value);
    if (parameter == Parameter.RPCS_IN_FLIGHT) {
      adjustMaxDirty();
    }
  }

  private void adjustMaxDirty() {
    parameters.merge(Parameter.MAX_DIRTY_MB, window() / MIB, Math::max);
  }

  boolean isActive() {
    return parameters.get(Parameter.ACTIVE) == 1;
  }

  /** In bytes. */
  long window() {
    return parameters.get(Parameter.RPCS_IN_FLIGHT) * RPC;
  }

  /** How much more a writer may leave in the cache. */
  long room() {
    if (isIdle) {
      isIdle = false;
      adjustMaxDirty();
    }
    return isActive() ? Math.max(0, parameters.get(Parameter.MAX_DIRTY_MB) * MIB - dirty) : 0;
  }

  void accept(ModelFile file, long bytes) {
    if (extents.isEmpty() || extents.getLast().file != file) {
      extents.add(new Extent(file));
    }
    extents.getLast().bytes += bytes;
    file.accepted += bytes;
    accepted += bytes;
    dirty += bytes;
    hasLocks = true;
  }

  boolean isSending() {
    boolean isAskedFor = accepted - dirty < requestedUpTo;
    return dirty > 0 && !isSilent && (isAskedFor || (!isScattered && dirty >= RPC));
  }

  /** The link carries so much. Pages count as unwritten until their whole RPC has arrived. */
  void carry(double bytes) {
    carried += Math.min(bytes, (double) window());
    for (long rpc; (rpc = Math.min(RPC, dirty)) > 0 && carried >= rpc; ) {
      carried -= rpc;
      written = written.plus(new WriteStats(1, rpc));
      remove(rpc, false);
    }
    carried = dirty == 0 ? 0 : carried;
  }

  private void remove(long bytes, boolean isLost) {
    dirty -= bytes;
    for (long left = bytes; left > 0; ) {
      Extent extent = isLost ? extents.getLast() : extents.getFirst();
      long part = Math.min(left, extent.bytes);
      extent.bytes -= part;
      extent.file.lost += isLost ? part : 0;
      left -= part;
      if (extent.bytes == 0) {
        extents.remove(extent);
      }
    }
  }

  void sendAll() {
    requestedUpTo = accepted;
  }

  void sendAllAtOnce() {
    sendAll();
    sentAtOnceUpTo = accepted;
  }

  /** Whether all that was unwritten when that caller first asked has left the cache. */
  boolean hasSentFor(String caller) {
    return accepted - dirty
        >= Math.min(accepted, awaited.computeIfAbsent(caller, first -> accepted));
  }

  boolean isAwaitedBy(String caller) {
    return awaited.containsKey(caller);
  }

  void returnedTo(String caller) {
    awaited.remove(caller);
  }

  /** Discards all but the RPCs in flight, which cannot be called back. */
  void deactivate(boolean isCutOff) {
    long inFlight =
        isCutOff || !isSending() ? 0 : Math.max(window(), sentAtOnceUpTo - (accepted - dirty));
    long lost = Math.max(0, dirty - inFlight);
    remove(lost, true);
    accepted -= lost;
    discarded += lost;
    parameters.put(Parameter.ACTIVE, 0L);
    sendAll();
  }
}
