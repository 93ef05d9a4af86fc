package lustreguard.report;

import java.util.Optional;
import java.util.stream.LongStream;

/** Some times in milliseconds, by nearest rank. */
record Percentiles(int count, long least, long median, long p95, long most) {
  static Optional<Percentiles> of(LongStream millis) {
    long[] sorted = millis.sorted().toArray();
    int count = sorted.length;
    return count == 0
        ? Optional.empty()
        : Optional.of(
            new Percentiles(
                count, sorted[0], rank(sorted, 50), rank(sorted, 95), sorted[count - 1]));
  }

  private static long rank(long[] sorted, long percent) {
    return sorted[(int) ((sorted.length * percent + 99) / 100) - 1];
  }
}
