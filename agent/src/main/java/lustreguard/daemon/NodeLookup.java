package lustreguard.daemon;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import lustreguard.cyclecloud.ClusterNode;
import lustreguard.events.Instance;
import lustreguard.journal.Log;
import lustreguard.journal.Outage;
import lustreguard.text.Text;
import lustreguard.time.Clock;
import lustreguard.time.Deadline;
import lustreguard.work.Workers;

/** Asks Azure and jetpack which node this is, in the background, until they have answered. */
record NodeLookup(RunningAgent agent, Clock clock, Log log) {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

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
      Workers.retry(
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
    Workers.retry(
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
      Workers.retry("learn-node", Duration.ofMinutes(5), () -> node.learn(clock.after(PATIENCE)));
    }
  }
}
