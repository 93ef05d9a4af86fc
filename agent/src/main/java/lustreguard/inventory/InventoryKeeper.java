package lustreguard.inventory;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import lustreguard.journal.Log;
import lustreguard.journal.Outage;
import lustreguard.node.Kernel;
import lustreguard.state.Guarded;
import lustreguard.state.Saver;
import lustreguard.state.Store;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.Calls;
import lustreguard.work.Machine;
import lustreguard.work.Probe;
import org.jspecify.annotations.Nullable;

/** Keeps the latest {@link Inventory}, takes a newer one on demand, and saves what is guarded. */
public final class InventoryKeeper implements Machine {
  private static final Duration RETRY = Duration.ofMillis(100);
  private static final Duration RETRY_WHILE_IDLE = Duration.ofSeconds(5);

  /** An inventory, which shows the node as it was at some time after it was begun. */
  public record Taken(Inventory inventory, Inventory.Scope scope, Moment begun) {}

  private record Answer(Inventory inventory, Inventory.Scope scope) {}

  private final Calls calls;
  private final Kernel kernel;
  private final Selection selection;
  private final Saver saver;
  private final Outage outage;
  private final Probe<Answer> probe = new Probe<>();
  private InventoryReader.Memory memory;
  private @Nullable Taken latest;
  private @Nullable Moment retryAt;

  /** Begins with what an earlier process guarded. */
  public InventoryKeeper(
      Calls calls,
      Kernel kernel,
      Selection selection,
      Store store,
      InventoryReader.Memory inherited,
      Log log) {
    this.calls = calls;
    this.kernel = kernel;
    this.selection = selection;
    memory = inherited;
    saver =
        new Saver(
            calls,
            store,
            Guarded.FILE,
            tick -> new Guarded(guarded().stream().map(FileSystem::saved).toList()));
    outage =
        new Outage(
            log, "cannot list the mounts, and will keep trying", "the mounts can be listed again");
  }

  /** As of the last inventory. */
  public List<FileSystem> guarded() {
    return memory.guarded();
  }

  public Optional<Taken> latest() {
    return Optional.ofNullable(latest);
  }

  /** One that was begun at that moment or later. Until there is one, it is being taken. */
  public Optional<Taken> since(Moment moment, Supplier<Inventory.Scope> wanted, Tick tick) {
    advance(tick);
    if (latest != null && !latest.begun().isBefore(moment)) {
      return Optional.of(latest);
    }
    if (tick.hasReached(moment) && (retryAt == null || tick.hasReached(retryAt))) {
      probe.ask(tick, () -> take(wanted.get()));
    }
    return Optional.empty();
  }

  /** For an idle node, where only a change of the mounts would otherwise bring the next. */
  public void retakeIfIncomplete(Tick tick) {
    if (latest != null && !latest.inventory().unknown().isEmpty()) {
      since(latest.begun().plus(RETRY_WHILE_IDLE), () -> Inventory.Scope.IDLE, tick);
    }
  }

  private Call<Answer> take(Inventory.Scope scope) {
    InventoryReader.Memory known = memory;
    return calls.start(
        Calls.Lane.RELEASE,
        () -> new Answer(InventoryReader.take(kernel, selection, known, scope), scope));
  }

  @Override
  public void advance(Tick tick) {
    Optional<Call<Answer>> call = probe.take();
    if (call.isPresent()) {
      Optional<Answer> answer = call.get().value();
      answer.ifPresent(
          found -> accept(new Taken(found.inventory(), found.scope(), call.get().started())));
      Optional<String> problem =
          call.get()
              .problem()
              .or(() -> answer.orElseThrow().inventory().unknown().stream().findFirst());
      problem.ifPresentOrElse(outage::down, outage::up);
      retryAt = problem.isPresent() ? tick.now().plus(RETRY) : null;
    }
    saver.advance(tick);
  }

  private void accept(Taken taken) {
    if (!taken.inventory().guarded().equals(guarded())) {
      saver.changed();
    }
    latest = taken;
    memory = memory.after(taken.inventory());
  }
}
