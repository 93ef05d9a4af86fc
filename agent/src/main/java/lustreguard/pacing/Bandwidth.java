package lustreguard.pacing;

/**
 * What the servers have been seen to take, in bytes a second. A slow link's is hard to measure.
 *
 * @param atLeast 0 until a backlog has been timed
 */
public record Bandwidth(double atLeast, double atMost) {
  public static final Bandwidth UNKNOWN = new Bandwidth(0, 0);
}
