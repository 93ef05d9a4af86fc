package lustreguard.work;

import lustreguard.time.Clock;

/** The workers of each {@link Calls.Lane}, and their clock. A process has one crew. */
public record Crew(Clock clock, Workers release, Workers side) {
  public static Crew start(Clock clock) {
    return new Crew(clock, new Workers("release", 8), new Workers("side", 6));
  }
}
