package lustreguard.time;

import java.time.Duration;
import java.time.Instant;

/** The time. Everything that needs it is handed one, so that a simulation can supply its own. */
public interface Clock {
  Clock SYSTEM =
      new Clock() {
        @Override
        public Moment now() {
          return new Moment(System.nanoTime());
        }

        @Override
        public Instant wallTime() {
          return Instant.now();
        }
      };

  Moment now();

  /** For records and for Azure's dates. It can jump, so nothing waits by it. */
  Instant wallTime();

  default Deadline after(Duration delay) {
    return new Deadline(this, now().plus(delay));
  }

  default Deadline afterMillis(long millis) {
    return after(Duration.ofMillis(millis));
  }
}
