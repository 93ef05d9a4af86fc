package lustreguard.record;

import lustreguard.time.Moment;

/** One step's place in time, counted from the start of the release. */
public record Step(String name, long startMs, long durationMs) {
  public static Step of(String name, Moment releaseStart, Moment began, Moment ended) {
    return new Step(name, began.since(releaseStart).toMillis(), ended.since(began).toMillis());
  }

  public long endMs() {
    return startMs + durationMs;
  }
}
