package lustreguard.node;

import java.io.IOException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import lustreguard.linux.WriteWatch;
import lustreguard.lustre.LustreFiles;
import lustreguard.time.Clock;
import lustreguard.time.Moment;

/**
 * What was written to Lustre before some moment has left the node once each target has been seen
 * with nothing unwritten since. They need not all be clean at once.
 */
final class CleanTargets implements WriteWatch.Flushes {
  private final LustreFiles lustre;
  private final String fileSystemName;
  private final BooleanSupplier mayForget;
  private final Clock clock;
  private final Set<String> awaited = new HashSet<>();
  private Moment since;

  CleanTargets(LustreFiles lustre, String fileSystemName, BooleanSupplier mayForget, Clock clock) {
    this.lustre = lustre;
    this.fileSystemName = fileSystemName;
    this.mayForget = mayForget;
    this.clock = clock;
    since = clock.now();
  }

  @Override
  public Optional<Moment> flushedBefore() {
    Set<String> targets = new HashSet<>();
    Moment now = clock.now();
    try {
      lustre.clients().stream()
          .filter(client -> client.fileSystemName().equals(fileSystemName))
          .forEach(client -> targets.addAll(client.targets()));
    } catch (IOException unknown) {
      return Optional.empty();
    }
    awaited.retainAll(targets);
    if (awaited.isEmpty()) {
      since = now;
      awaited.addAll(targets);
    }
    awaited.removeIf(target -> lustre.target(target).dirtyBytes() == 0);
    // Asked last, since data that a release has given up leaves its target clean too.
    return !targets.isEmpty() && awaited.isEmpty() && mayForget.getAsBoolean()
        ? Optional.of(since)
        : Optional.empty();
  }
}
