package lustreguard.pacing;

/** What the servers have been seen to take, in bytes a second. A slow link's is hard to measure. */
public record Bandwidth(double atLeast, double atMost) {
  public static final Bandwidth UNKNOWN = new Bandwidth(0, 0);
}
