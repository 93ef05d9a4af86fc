package lustreguard.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import lustreguard.events.Document;
import lustreguard.events.MetadataClient;
import lustreguard.eviction.Agent;
import lustreguard.eviction.ExternalServices;
import lustreguard.hooks.HookDirectory;
import lustreguard.jobs.JobOptions;
import lustreguard.journal.Journal;
import lustreguard.linux.Host;
import lustreguard.node.DryRunKernel;
import lustreguard.node.Holder;
import lustreguard.node.Kernel;
import lustreguard.node.Roles;
import lustreguard.record.Destination;
import lustreguard.record.EventRecord;
import lustreguard.release.Actions;
import lustreguard.release.ReleaseOptions;
import lustreguard.state.SavedState;
import lustreguard.state.Store;
import lustreguard.text.JsonCodec;
import lustreguard.time.Deadline;
import lustreguard.time.Wakeup;
import lustreguard.work.Loop;
import lustreguard.work.ThreadPools;
import lustreguard.work.Workers;

/**
 * A silent dry run of a whole eviction. A node has only one real release, which should not be the
 * first time that its code is loaded and linked.
 */
public record JitWarmUp(
    Agent.Options options, Kernel kernel, Roles roles, MetadataClient metadata, ThreadPools pools) {
  private static final String NAME = "jit-warm-up";
  private static final String DATE = "Fri, 01 Jan 2100 00:00:00 GMT";
  private static final String REPLY =
      "{\"Events\":[{\"EventId\":\"0\",\"EventType\":\"Preempt\",\"Resources\":[\""
          + NAME
          + "\"],\"NotBefore\":\""
          + DATE
          + "\"}]}";
  private static final Duration LIMIT = Duration.ofSeconds(10);
  private static final Path NO_HOOKS = Path.of("/dev/null");
  private static final Duration BUDGET = Duration.ofSeconds(3);
  // With jvm.options' thresholds, a method is compiled at its 64th call.
  private static final int ROUNDS = 70;
  private static final int ROUNDS_AFTER_COLLECTING = 2;

  /** Waits for the signal that something is guarded, since most of the code needs a mount. */
  void start(Wakeup guarding, BooleanSupplier isReleasing) {
    Workers.spawn(
        NAME,
        () -> {
          guarding.await();
          run(isReleasing);
        });
  }

  /**
   * Until it is compiled, or the compiler would take a core from the release. Never beside a real
   * one.
   */
  private void run(BooleanSupplier isReleasing) {
    roles.lookUpSparedUsers();
    try {
      repeat(ROUNDS, isReleasing);
      if (!isReleasing.getAsBoolean()) {
        // So that the old generation has room for a release, and keeps none of the start's garbage.
        System.gc();
      }
      // After a full collection, Java makes the next call of each compiled method trap into the VM.
      repeat(ROUNDS_AFTER_COLLECTING, isReleasing);
    } catch (IOException e) {
      // The real release will only be slower.
    }
    Host.returnFreeMemory();
  }

  private void repeat(int rounds, BooleanSupplier isReleasing) throws IOException {
    Deadline enough = pools.clock().after(BUDGET);
    for (int round = 0;
        round < rounds && !enough.hasPassed() && !isReleasing.getAsBoolean();
        round++) {
      new KernelWarmUp(kernel).run();
      evict(pools.clock().after(LIMIT));
    }
  }

  private void evict(Deadline deadline) throws IOException {
    Loop loop = new Loop(pools);
    List<Holder> holders = KernelWarmUp.imaginaryHolders();
    Actions actions =
        new Actions(
            loop,
            DryRunKernel.forWarmUp(kernel, holders),
            new Scratch(),
            JobOptions.NONE,
            new HookDirectory(NO_HOOKS, pools.side()),
            pools.clock(),
            false);
    ExternalServices nobody =
        new ExternalServices(
            List.of(new Scratch()),
            Optional.of(id -> metadata.prepareToAcknowledge()),
            vmName -> new EventRecord.NodeNames(vmName, NAME),
            () -> false);
    Agent agent =
        new Agent(
            new Agent.Options(
                options.selection(),
                options.policy(),
                new ReleaseOptions(false, options.options().listsOpenFiles()),
                options.maxUnwritten(),
                false),
            actions,
            nobody,
            SavedState.NONE,
            () -> {},
            Journal.nowhere(pools.clock()));
    Document document = Document.parse(REPLY.getBytes(UTF_8), "", Duration.ZERO, pools.clock());
    loop.drive(agent);
    loop.tell(
        () -> {
          agent.evictions().named(NAME);
          agent.evictions().polled(document, document.received());
        });
    loop.runUntil(() -> !agent.eventHistory().handled().acknowledged().isEmpty(), deadline);
    loop.tell(agent.evictions()::close);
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
