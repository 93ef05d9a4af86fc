package lustreguard.simulation;

import java.util.function.Supplier;
import lustreguard.journal.Log;
import lustreguard.time.Clock;

/** What happened in a run. It is kept only in a replay, since most runs pass. */
final class History implements Log {
  private final Clock clock;
  private final StringBuilder text;

  History(Clock clock, boolean kept) {
    this.clock = clock;
    text = kept ? new StringBuilder() : null;
  }

  void note(Supplier<String> line) {
    if (text != null) {
      text.append("%9.4f  %s%n".formatted(clock.now().nanos() / 1e9, line.get()));
    }
  }

  @Override
  public void write(Level level, String message) {
    Coverage.logged(message);
    note(() -> "journal: " + message);
  }

  @Override
  public Log prefixed(Supplier<String> prefix) {
    return text == null ? this : Log.super.prefixed(prefix);
  }

  @Override
  public String toString() {
    return String.valueOf(text);
  }
}
