package lustreguard.scheduler;

import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;

/** Gives the node's scheduler, if it has one. This can block. */
@FunctionalInterface
public interface SchedulerSource {
  SchedulerSource NONE = named -> Optional.empty();

  /** The listener hears which it is before anything can fail. */
  Optional<Scheduler> open(Consumer<SchedulerKind> named) throws IOException;
}
