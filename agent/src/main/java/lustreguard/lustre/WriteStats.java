package lustreguard.lustre;

import java.util.List;

/** The write RPCs that have been answered since a target's {@code stats} were last cleared. */
public record WriteStats(long rpcs, long bytes) {
  public static final WriteStats NONE = new WriteStats(0, 0);

  /** The line is "write_bytes 3 samples [bytes] MIN MAX SUM", and is left out until a write. */
  static WriteStats parse(String stats) {
    return stats
        .lines()
        .filter(line -> line.startsWith("write_bytes "))
        .map(line -> List.of(line.split(" +")))
        .filter(words -> words.size() > 6)
        .map(
            words -> new WriteStats(Parameter.number(words.get(1)), Parameter.number(words.get(6))))
        .findFirst()
        .orElse(NONE);
  }

  public WriteStats plus(WriteStats other) {
    return new WriteStats(rpcs + other.rpcs, bytes + other.bytes);
  }

  public WriteStats minus(WriteStats earlier) {
    return new WriteStats(rpcs - earlier.rpcs, bytes - earlier.bytes);
  }
}
