package lustreguard.daemon;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import lustreguard.cyclecloud.ClusterNode;
import lustreguard.events.Instance;
import lustreguard.inventory.FileSystem;
import lustreguard.journal.Log;
import lustreguard.journal.Outage;
import lustreguard.linux.Host;
import lustreguard.linux.Mounts;
import lustreguard.scheduler.detection.Schedulers;
import lustreguard.state.Progress;
import lustreguard.state.Store;
import lustreguard.text.Text;
import lustreguard.time.Clock;
import lustreguard.time.Deadline;
import lustreguard.time.Moment;
import lustreguard.time.Wakeup;
import lustreguard.work.Workers;

/** What the agent does on the side, each on a thread of its own so that none can delay a poll. */
record Chores(RunningAgent agent, Clock clock, Log log) {
  private static final Duration REOPEN_WITHIN = Duration.ofHours(1);
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final Duration RETURN_MEMORY_EVERY = Duration.ofMinutes(1);
  private static final int REST_PER_LOOK = 9;
  private static final Duration LONGEST_REST = Duration.ofMillis(250);

  /** Unless it is given, asks until the metadata service says what this VM is called. */
  void learnName(Optional<String> given) {
    learnName(given, name -> {});
  }

  /** The listener gets the name once the service has said what else it knows, or has failed to. */
  void learnName(Optional<String> given, Consumer<String> described) {
    if (given.isPresent()) {
      agent.named(given.get());
      Outage unknown =
          new Outage(
              log,
              "cannot find out this VM's size and priority, and will keep trying",
              "this VM's size and priority are known now");
      AtomicBoolean isFirst = new AtomicBoolean(true);
      retry(
          "vm-name",
          Duration.ofMinutes(5),
          () -> {
            boolean isKnown = ask(unknown).isPresent();
            if (isFirst.getAndSet(false)) {
              described.accept(given.get());
            }
            return isKnown;
          });
      return;
    }
    Outage outage =
        new Outage(
            log,
            "cannot find out this VM's name, and will keep trying",
            "this VM's name is known now");
    retry(
        "vm-name",
        Duration.ofSeconds(1),
        () -> {
          Optional<String> name = ask(outage).map(Instance::name);
          name.ifPresent(agent::named);
          name.ifPresent(described);
          return name.isPresent();
        });
  }

  private Optional<Instance> ask(Outage outage) {
    Instance instance;
    try {
      instance = agent.metadata().instance();
    } catch (IOException | RuntimeException e) {
      outage.down(Text.reason(e));
      return Optional.empty();
    }
    outage.up();
    agent.described(instance);
    return Optional.of(instance);
  }

  void learnNode(ClusterNode node, Deadline deadline) {
    if (!node.learn(deadline)) {
      retry("learn-node", Duration.ofMinutes(5), () -> node.learn(clock.after(PATIENCE)));
    }
  }

  /** Tells the listener whenever there is something new to guard. */
  void followMounts(Runnable guarding, Optional<Heartbeat> heartbeat) {
    AtomicReference<String> said = new AtomicReference<>("");
    Runnable takeStock =
        () -> {
          Moment began = clock.now();
          List<FileSystem> guarded = agent.takeStock(clock.after(PATIENCE));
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
            Mounts.follow(takeStock);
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

  /**
   * A VM that was only deallocated comes back closed. Its scheduler may start long after the agent.
   */
  void reopenAfterBoot(Schedulers schedulers, Store store) {
    Deadline giveUp = clock.after(REOPEN_WITHIN);
    retry(
        "reopen-node",
        Duration.ofMinutes(1),
        () -> {
          BooleanSupplier wanted = () -> agent.isAtPeace() && Progress.load(store).isEmpty();
          try {
            Schedulers.Reopening result =
                wanted.getAsBoolean()
                    ? schedulers.reopen(wanted, clock.after(PATIENCE))
                    : Schedulers.Reopening.NO_SCHEDULER;
            if (result == Schedulers.Reopening.REOPENED) {
              log.info(
                  "reopened this node in the scheduler: the agent had closed it before this boot");
            }
            return result != Schedulers.Reopening.NO_SCHEDULER || giveUp.hasPassed();
          } catch (IOException e) {
            if (giveUp.hasPassed()) {
              log.warn(
                  "could not ask the scheduler whether this node is closed: " + Text.reason(e));
            }
            return giveUp.hasPassed();
          }
        });
  }

  /** Lustre is often mounted after the agent has started, and most of the code needs a mount. */
  void rehearse(Rehearsal rehearsal, Wakeup guarding) {
    Workers.spawn(
        "rehearsal",
        () -> {
          guarding.await();
          rehearsal.run(agent::isReleasing);
        });
  }

  /** Java's own TrimNativeHeapInterval would wake a thread every 5 s, whatever its value. */
  void returnFreeMemory() {
    Workers.spawn(
        "return-memory",
        () -> {
          while (true) {
            LockSupport.parkNanos(RETURN_MEMORY_EVERY.toNanos());
            // Java would grow the heap before it collected what a cancelled release left behind.
            if (agent.takeEndOfRelease()) {
              System.gc();
            }
            Host.returnFreeMemory();
          }
        });
  }

  private static void retry(String name, Duration longestPause, BooleanSupplier attempt) {
    Workers.spawn(
        name,
        () -> {
          for (long pause = Duration.ofMillis(250).toNanos();
              !attempt.getAsBoolean();
              pause = Math.min(longestPause.toNanos(), pause * 2)) {
            LockSupport.parkNanos(pause);
          }
        });
  }
}
