package lustreguard.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import lustreguard.events.Document;
import lustreguard.events.MetadataClient;
import lustreguard.eviction.Agent;
import lustreguard.eviction.Outside;
import lustreguard.hooks.SiteHooks;
import lustreguard.journal.Log;
import lustreguard.kernel.DryRunKernel;
import lustreguard.kernel.Holder;
import lustreguard.kernel.Kernel;
import lustreguard.kernel.Role;
import lustreguard.kernel.Roles;
import lustreguard.linux.Device;
import lustreguard.linux.Host;
import lustreguard.linux.Mount;
import lustreguard.linux.Namespace;
import lustreguard.linux.ProcessId;
import lustreguard.linux.Processes;
import lustreguard.linux.Signal;
import lustreguard.linux.Unmount;
import lustreguard.record.Destination;
import lustreguard.record.EventRecord;
import lustreguard.release.Actions;
import lustreguard.release.ReleaseOptions;
import lustreguard.scheduler.Interruption;
import lustreguard.scheduler.Schedulers;
import lustreguard.scheduler.Workload;
import lustreguard.state.SavedState;
import lustreguard.state.Store;
import lustreguard.text.JsonCodec;
import lustreguard.text.Text;
import lustreguard.time.Deadline;
import lustreguard.work.Crew;
import lustreguard.work.Loop;

/**
 * A silent dry run of a whole eviction. A node has only one real release, which should not be the
 * first time that its code is loaded and linked.
 */
public record Rehearsal(
    Agent.Orders orders,
    Kernel kernel,
    Roles roles,
    Schedulers schedulers,
    MetadataClient metadata,
    Crew crew) {
  private static final String NAME = "rehearsal";
  private static final String DATE = "Fri, 01 Jan 2100 00:00:00 GMT";
  private static final String REPLY =
      "{\"Events\":[{\"EventId\":\"0\",\"EventType\":\"Preempt\",\"Resources\":[\""
          + NAME
          + "\"],\"NotBefore\":\""
          + DATE
          + "\"}]}";
  private static final Duration LIMIT = Duration.ofSeconds(10);
  private static final Duration BUDGET = Duration.ofMillis(500);
  private static final int ROUNDS = 30;

  /**
   * Several times, so that the search for holders gets compiled too, but never beside a real one.
   */
  void run(BooleanSupplier isReleasing) {
    roles.lookUpSparedUsers();
    Deadline enough = crew.clock().after(BUDGET);
    try {
      for (int round = 0;
          round < ROUNDS && !enough.hasPassed() && !isReleasing.getAsBoolean();
          round++) {
        actOnNothing();
        evict(crew.clock().after(LIMIT));
      }
    } catch (IOException e) {
      // The real release will only be slower.
    }
    Host.returnFreeMemory();
  }

  /** What a dry run leaves out, aimed at a pid and a mount id that cannot exist. */
  private void actOnNothing() throws IOException {
    kernel.signal(List.of(new ProcessId(Integer.MAX_VALUE, -1)), Signal.SIGTERM);
    Mount nothing = new Mount(-2, -2, new Device(0, 0), "/", "/proc/self", "", false, "", "", "");
    Namespace own = kernel.ownMounts().namespace();
    kernel.unmount(new Unmount(own, nothing, List.of(), List.of(), false, Optional.empty(), false));
  }

  private void evict(Deadline deadline) throws IOException {
    Loop loop = new Loop(crew);
    // The agent imagines itself a holder, so as to have one even on an idle node.
    List<Holder> self =
        Processes.find(Processes.OWN_PID)
            .map(process -> new Holder(process, NAME, NAME, Role.ORDINARY))
            .stream()
            .toList();
    Actions actions =
        new Actions(
            loop,
            new DryRunKernel(kernel, self),
            new Scratch(),
            this::findScheduler,
            SiteHooks.NONE,
            crew.clock(),
            false);
    Outside nobody =
        new Outside(
            List.of(new Scratch()),
            Optional.of(id -> metadata.prepareToAcknowledge()),
            vmName -> new EventRecord.NodeNames(vmName, NAME),
            () -> false);
    Agent agent =
        new Agent(
            new Agent.Orders(
                orders.selection(),
                orders.policy(),
                new ReleaseOptions(false, orders.options().listsOpenFiles()),
                false),
            actions,
            nobody,
            SavedState.NONE,
            () -> {},
            Log.SILENT);
    Document document = Document.parse(REPLY.getBytes(UTF_8), "", crew.clock());
    loop.drive(agent);
    loop.tell(
        () -> {
          agent.evictions().named(NAME);
          agent.evictions().polled(document, document.received());
        });
    loop.runUntil(() -> !agent.books().ledger().acknowledged().isEmpty(), deadline);
    loop.tell(agent.evictions()::close);
  }

  private Workload findScheduler(Interruption why, Log log) {
    try {
      schedulers.inspect(crew.clock().after(Schedulers.LIMIT));
    } catch (IOException e) {
      log.warn("cannot look for the scheduler for " + why.reason() + ": " + Text.reason(e));
    }
    return Workload.NONE;
  }

  /** Turns what it is given into JSON, and throws that away. */
  private static final class Scratch implements Store, Destination {
    @Override
    public <T> Optional<T> read(String name, Class<T> type) {
      return Optional.empty();
    }

    @Override
    public void write(String name, Object content) {
      try {
        JsonCodec.EXACT.asString(content);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public String name() {
      return NAME;
    }

    @Override
    public void send(EventRecord record, Deadline deadline) throws IOException {
      JsonCodec.PRETTY.asString(record);
    }
  }
}
