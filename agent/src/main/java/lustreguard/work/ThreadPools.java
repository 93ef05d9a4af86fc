package lustreguard.work;

import lustreguard.time.Clock;

/** The workers of each {@link Calls.Lane}, and their clock. A process has one set of pools. */
public record ThreadPools(Clock clock, Workers release, Workers side, Workers server) {
  public static ThreadPools start(Clock clock) {
    // Each silent target keeps a worker, and the next target must not wait for one.
    return new ThreadPools(
        clock,
        new Workers("release", 8),
        new Workers("side", 5),
        new Workers("server", 3, Integer.MAX_VALUE));
  }

  Workers workersOf(Calls.Lane lane) {
    return switch (lane) {
      case RELEASE -> release;
      case SIDE -> side;
      case SERVER -> server;
    };
  }
}
