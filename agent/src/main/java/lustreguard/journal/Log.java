package lustreguard.journal;

import java.util.function.Supplier;

/** Where the agent tells what it does. Implementations escape each message into one line. */
@FunctionalInterface
public interface Log {
  /** How much a line matters. */
  enum Level {
    INFO,
    WARNING,
    ERROR
  }

  Log SILENT = (level, message) -> {};

  void write(Level level, String message);

  default void info(String message) {
    write(Level.INFO, message);
  }

  default void warn(String message) {
    write(Level.WARNING, message);
  }

  default void error(String message) {
    write(Level.ERROR, message);
  }

  default Log prefixed(Supplier<String> prefix) {
    return (level, message) -> write(level, prefix.get() + message);
  }
}
