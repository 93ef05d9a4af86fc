package lustreguard.pacing;

import lustreguard.lustre.Target;

/**
 * What the servers have been seen to take, in bytes a second. A slow link's is hard to measure.
 *
 * @param atLeast 0 until a backlog has been timed
 * @param rpcBytes how much arrives at a time
 */
public record Bandwidth(double atLeast, double atMost, long rpcBytes) {
  public static final Bandwidth UNKNOWN = new Bandwidth(0, 0, Target.USUAL_RPC_BYTES);

  /** With what has been seen since, which may be less. */
  public Bandwidth limitedTo(double most) {
    return new Bandwidth(Math.min(atLeast, most), Math.min(atMost, most), rpcBytes);
  }
}
