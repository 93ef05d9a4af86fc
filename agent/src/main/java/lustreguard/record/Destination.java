package lustreguard.record;

import java.io.IOException;
import java.time.Duration;
import lustreguard.time.Deadline;

/** Somewhere off the node that a record can go. */
public interface Destination {
  /** For the journal: never a secret. */
  String name();

  /** Whether this record is one for it. */
  default boolean wants(EventRecord record) {
    return true;
  }

  /** How much longer than the others it may take, where the notice has the time to spare. */
  default Duration overtime() {
    return Duration.ZERO;
  }

  void send(EventRecord record, Deadline deadline) throws IOException;
}
