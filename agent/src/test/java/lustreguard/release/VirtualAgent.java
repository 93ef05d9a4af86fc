package lustreguard.release;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import lustreguard.events.Document;
import lustreguard.events.Event;
import lustreguard.eviction.Agent;
import lustreguard.eviction.Cancellations;
import lustreguard.eviction.EventPolicy;
import lustreguard.eviction.ExternalServices;
import lustreguard.hooks.SiteHooks;
import lustreguard.inventory.Selection;
import lustreguard.jobs.JobOptions;
import lustreguard.lustre.Parameter;
import lustreguard.record.Destination;
import lustreguard.record.EventRecord;
import lustreguard.record.FileList;
import lustreguard.record.NoteDestination;
import lustreguard.record.Underway;
import lustreguard.shield.ShieldPolicy;
import lustreguard.simulation.ModelStore;
import lustreguard.simulation.VirtualLoop;
import lustreguard.state.SavedState;
import lustreguard.testing.Lines;
import lustreguard.time.Deadline;

/** The agent on virtual time, on a {@link FakeLustreNode} with one client. */
final class VirtualAgent {
  static final long MIB = 1 << 20;
  private static final String VM = "hpc_1";
  private static final Duration STEP = Duration.ofMillis(100);

  /** What a request meets on its way. */
  interface Fault {
    void strike() throws IOException;
  }

  final VirtualLoop loop = new VirtualLoop(() -> 100_000);
  final Lines log = new Lines();
  final List<EventRecord> records = new ArrayList<>();
  final List<Underway> notes = new ArrayList<>();
  final List<FileList> fileLists = new ArrayList<>();
  final FakeLustreNode node;
  final String ost;
  ReleaseOptions options = new ReleaseOptions(true, false);
  Optional<Duration> maxUnwritten = Optional.empty();
  ShieldPolicy shield = ShieldPolicy.OFF;
  Duration pollInterval = Duration.ofSeconds(1);
  EventPolicy policy = new EventPolicy(Duration.ofSeconds(3), Duration.ofSeconds(20));
  SiteHooks hooks = SiteHooks.NONE;
  Cancellations.Restorer restorer;
  boolean jetpackWatches;
  boolean isPolled = true;
  Fault onReport = () -> {};
  Fault onAcknowledge = () -> {};
  int acknowledgements;
  boolean dryRun;
  boolean isAcknowledged;
  Agent agent;

  /** How fast the first OST's data goes, in MiB a second. */
  double bandwidth;

  final ModelStore store = new ModelStore();
  private List<Event> listed = List.of();

  VirtualAgent(Path root, String version) throws IOException {
    node = new FakeLustreNode(root, version + "/installed");
    ost = node.target("OST0000");
    node.write(".*/cur_dirty_bytes", "0");
    poll();
    carry();
  }

  private void poll() {
    loop.after(pollInterval, this::poll);
    if (agent != null && isPolled) {
      loop.tell(
          () ->
              agent
                  .evictions()
                  .polled(new Document(listed, 0, loop.wallTime(), loop.now()), loop.now()));
    }
  }

  private void carry() {
    loop.after(STEP, this::carry);
    if (bandwidth > 0) {
      long left = Parameter.number(node.read(ost, Parameter.UNWRITTEN_BYTES));
      node.set(ost, Parameter.UNWRITTEN_BYTES, Math.max(0, left - (long) (bandwidth * MIB / 10)));
    }
  }

  /** In the place of the one that is running, if there is one. */
  VirtualAgent start() {
    agent =
        new Agent(
            new Agent.Options(
                new Selection(List.of(), List.of()), policy, options, maxUnwritten, dryRun),
            new Actions(loop, node, store, JobOptions.NONE, hooks, loop, false),
            new ExternalServices(
                List.of(new Receiver()),
                Optional.of(this::acknowledge),
                name -> new EventRecord.NodeNames(name, "node"),
                () -> jetpackWatches),
            SavedState.load(store),
            () -> {},
            log);
    agent.evictions().named(VM);
    agent.readInventory(loop.now());
    agent.startShield(shield).setPollInterval(pollInterval);
    agent.startTuning();
    if (restorer != null) {
      agent.restoreWhenCancelled(restorer);
    }
    loop.drive(agent);
    return this;
  }

  private void acknowledge(String eventId) throws IOException {
    acknowledgements++;
    onAcknowledge.strike();
    isAcknowledged = true;
  }

  private class Receiver implements NoteDestination {
    @Override
    public String name() {
      return "the receiver";
    }

    @Override
    public void send(EventRecord record, Deadline deadline) throws IOException {
      onReport.strike();
      write(record);
    }

    @Override
    public void write(EventRecord record) {
      records.add(record);
    }

    @Override
    public void note(Underway release, Optional<FileList> files) {
      notes.add(release);
      files.ifPresent(fileLists::add);
    }

    @Override
    public Destination forOpenFiles(FileList files) {
      return new Receiver() {
        @Override
        public void send(EventRecord record, Deadline deadline) {
          fileLists.add(files);
        }
      };
    }
  }

  void fill(long mebibytes) {
    node.set(ost, Parameter.UNWRITTEN_BYTES, mebibytes * MIB);
  }

  /** Lists a Preempt for that second since the boot, or with no date if it is negative. */
  void preemptAt(long second) {
    list(event("1", "Preempt", second));
  }

  Event event(String id, String type, long second) {
    Instant boot = loop.wallTime().minusNanos(loop.now().nanos());
    Instant due = second < 0 ? null : boot.plusSeconds(second);
    return new Event(id, type, "Scheduled", due, List.of(VM), "", "");
  }

  void list(Event... events) {
    listed = List.of(events);
  }

  void cancel() {
    listed = List.of();
  }

  /** For a call that is to return only at that second. */
  void blockUntil(double second) {
    BooleanSupplier isTime = () -> loop.now().nanos() >= second * 1e9;
    if (!isTime.getAsBoolean()) {
      throw new VirtualLoop.Blocked(isTime);
    }
  }

  void runTo(double second) {
    loop.runTo(second);
  }

  /** Returns the second since the boot at which the condition came to hold. */
  double secondOf(BooleanSupplier condition) {
    return loop.secondOf(condition, () -> String.join("\n", log.all()));
  }

  double secondOf(String deed) {
    return secondOf(() -> node.deeds.stream().anyMatch(done -> done.startsWith(deed)));
  }

  EventRecord lastRecord() {
    return records.get(records.size() - 1);
  }
}
