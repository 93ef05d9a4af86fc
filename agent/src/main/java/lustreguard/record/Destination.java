package lustreguard.record;

import java.io.IOException;
import lustreguard.time.Deadline;

/** Somewhere off the node that a record can go. */
public interface Destination {
  /** For the journal: never a secret. */
  String name();

  void send(EventRecord record, Deadline deadline) throws IOException;
}
