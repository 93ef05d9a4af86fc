package lustreguard.eviction;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import lustreguard.record.Destination;

/**
 * Whom an eviction talks to besides the node.
 *
 * @param acknowledger empty to leave every event to run out its notice
 * @param nodeName the node's name in the scheduler, as far as it is known
 * @param jetpackWatches whether jetpack must see an event before anybody approves it
 */
public record Outside(
    List<Destination> destinations,
    Optional<Acknowledger> acknowledger,
    Supplier<String> nodeName,
    BooleanSupplier jetpackWatches) {
  /** Lets Azure start an event. */
  @FunctionalInterface
  public interface Acknowledger {
    void acknowledge(String eventId) throws IOException;
  }
}
