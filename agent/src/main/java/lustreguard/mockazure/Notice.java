package lustreguard.mockazure;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * An event to raise.
 *
 * @param resources the VMs that it names; if none, the simulated VM
 * @param notice empty for the type's documented least; zero for one that appears already started
 */
public record Notice(EventType type, List<String> resources, Optional<Duration> notice) {
  public static Notice of(EventType type) {
    return new Notice(type, List.of(), Optional.empty());
  }
}
