package lustreguard.daemon;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import lustreguard.inventory.FileSystem;
import lustreguard.journal.Log;
import lustreguard.linux.Mounts;
import lustreguard.text.Text;
import lustreguard.time.Clock;
import lustreguard.time.Moment;
import lustreguard.work.Workers;

/** Has the inventory read again whenever the mount table changes, and logs what is guarded. */
record MountFollower(RunningAgent agent, Clock clock, Log log) {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final int REST_PER_LOOK = 9;
  private static final Duration LONGEST_REST = Duration.ofMillis(250);

  /** Tells the listener whenever there is something new to guard. */
  void start(Runnable guarding, Optional<Heartbeat> heartbeat) {
    AtomicReference<String> said = new AtomicReference<>("");
    Runnable readInventory =
        () -> {
          Moment began = clock.now();
          List<FileSystem> guarded = agent.readInventory(clock.after(PATIENCE));
          Duration took = clock.now().since(began);
          boolean isReleasing = agent.isReleasing();
          heartbeat.ifPresent(found -> found.follow(!guarded.isEmpty(), isReleasing));
          if (!isReleasing && !describe(guarded).equals(said.get())) {
            said.set(describe(guarded));
            log.info(describe(guarded));
            agent.changes().signal();
            if (!guarded.isEmpty()) {
              guarding.run();
            }
          }
          // A node that mounts without cease must not keep the agent busy.
          LockSupport.parkNanos(Math.min(took.toNanos() * REST_PER_LOOK, LONGEST_REST.toNanos()));
        };
    Workers.spawn(
        "follow-mounts",
        () -> {
          try {
            Mounts.follow(readInventory);
          } catch (IOException e) {
            log.warn("cannot follow the mounts: " + Text.reason(e));
          }
        });
  }

  private static String describe(List<FileSystem> guarded) {
    return guarded.isEmpty()
        ? "nothing to guard is mounted"
        : guarded.stream()
            .map(
                fileSystem ->
                    fileSystem.label()
                        + " ("
                        + fileSystem.type()
                        + ", "
                        + fileSystem.source()
                        + ")")
            .collect(joining(", ", "guarding ", ""));
  }
}
