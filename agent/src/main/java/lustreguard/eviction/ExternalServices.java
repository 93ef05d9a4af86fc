package lustreguard.eviction;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import lustreguard.record.Destination;
import lustreguard.record.EventRecord;

/**
 * Whom an eviction talks to besides the node.
 *
 * @param acknowledger empty to leave every event to run out its notice
 * @param node given the VM's name, what else is known of the node by now
 * @param jetpackWatches whether jetpack must see an event before anybody approves it
 * @param otherProjects the other projects that use jetpack's hooks
 */
public record ExternalServices(
    List<Destination> destinations,
    Optional<Acknowledger> acknowledger,
    Function<String, EventRecord.NodeNames> node,
    BooleanSupplier jetpackWatches,
    OtherProjects otherProjects) {
  /** For a node where no other project has a hook. */
  public ExternalServices(
      List<Destination> destinations,
      Optional<Acknowledger> acknowledger,
      Function<String, EventRecord.NodeNames> node,
      BooleanSupplier jetpackWatches) {
    this(destinations, acknowledger, node, jetpackWatches, OtherProjects.NONE);
  }

  ExternalServices leavingTheApprovalToJetpack() {
    return new ExternalServices(
        destinations, Optional.empty(), node, jetpackWatches, otherProjects);
  }

  /** Says whether jetpack will run their commands for events of a type. It may block. */
  @FunctionalInterface
  public interface OtherProjects {
    OtherProjects NONE = eventType -> false;

    boolean haveHooks(String eventType) throws IOException;
  }

  /** Lets Azure start an event. */
  @FunctionalInterface
  public interface Acknowledger {
    void acknowledge(String eventId) throws IOException;
  }
}
