package lustreguard.release;

import java.util.Optional;
import lustreguard.events.Event;
import lustreguard.time.GracePeriod;
import lustreguard.time.Moment;

/**
 * Why to release, and how.
 *
 * @param cause Azure's event, or one that stands for a shutdown or a command
 * @param deadline empty if nothing is about to take the VM
 */
public record ReleaseRequest(
    Event cause,
    GracePeriod grace,
    Optional<Moment> deadline,
    boolean tellScheduler,
    boolean maySweep) {}
