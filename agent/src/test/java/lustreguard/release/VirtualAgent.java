package lustreguard.release;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import lustreguard.events.Document;
import lustreguard.events.Event;
import lustreguard.eviction.Agent;
import lustreguard.eviction.Cancellations;
import lustreguard.eviction.EventPolicy;
import lustreguard.eviction.ExternalServices;
import lustreguard.hooks.SiteHooks;
import lustreguard.inventory.Selection;
import lustreguard.jobs.JobOptions;
import lustreguard.linux.ProcessId;
import lustreguard.linux.ProcessInfo;
import lustreguard.lustre.Parameter;
import lustreguard.node.Kernel;
import lustreguard.node.NamespaceProcess;
import lustreguard.record.Destination;
import lustreguard.record.EventRecord;
import lustreguard.record.FileList;
import lustreguard.record.NoteDestination;
import lustreguard.record.Underway;
import lustreguard.shield.ShieldPolicy;
import lustreguard.simulation.ModelStore;
import lustreguard.simulation.VirtualLoop;
import lustreguard.state.Progress;
import lustreguard.state.SavedState;
import lustreguard.testing.Lines;
import lustreguard.time.Deadline;
import lustreguard.time.GracePeriod;

/** The agent on virtual time, on a {@link FakeLustreNode} with one client. */
public final class VirtualAgent {
  static final long MIB = 1 << 20;
  private static final String VM = "hpc_1";
  private static final Duration STEP = Duration.ofMillis(100);

  /** What a request meets on its way. */
  interface Fault {
    void strike() throws IOException;
  }

  public final VirtualLoop loop = new VirtualLoop(() -> 100_000);
  public final Lines log = new Lines();
  final List<EventRecord> records = new ArrayList<>();
  final List<Underway> notes = new ArrayList<>();
  final List<FileList> fileLists = new ArrayList<>();
  final FakeLustreNode node;
  final String ost;
  private Kernel kernel;
  private JobOptions jobOptions = JobOptions.NONE;
  List<String> guardedMounts = List.of();
  ReleaseOptions options = new ReleaseOptions(true, false);
  Optional<Duration> maxUnwritten = Optional.empty();
  ShieldPolicy shield = ShieldPolicy.OFF;
  Duration pollInterval = Duration.ofSeconds(1);
  EventPolicy policy = new EventPolicy(Duration.ofSeconds(3), Duration.ofSeconds(20));
  SiteHooks hooks = SiteHooks.NONE;
  Cancellations.Restorer restorer;
  boolean jetpackWatches;
  boolean othersHaveHooks;
  boolean isPolled = true;
  Fault onReport = () -> {};
  Fault onNote = () -> {};
  Fault onAcknowledge = () -> {};
  int acknowledgements;
  int changes;
  int unreadableEvents;
  boolean dryRun;
  boolean isAcknowledged;
  Agent agent;

  /** How fast the first OST's data goes, in MiB a second. */
  double bandwidth;

  public final ModelStore store = new ModelStore();
  private List<Event> listed = List.of();

  public VirtualAgent(Path root, String version) throws IOException {
    node = new FakeLustreNode(root, version + "/installed");
    kernel = node;
    ost = node.target("OST0000");
    node.write(".*/cur_dirty_bytes", "0");
    poll();
    carry();
  }

  /** Gives the node a scheduler, and a kernel with other processes. */
  public void runJobs(JobOptions given, UnaryOperator<Kernel> withProcesses) {
    jobOptions = given;
    kernel = withProcesses.apply(node);
  }

  private void poll() {
    loop.after(pollInterval, this::poll);
    if (agent != null && isPolled) {
      loop.tell(
          () ->
              agent
                  .evictions()
                  .polled(
                      new Document(listed, unreadableEvents, loop.wallTime(), loop.now()),
                      loop.now()));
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
  public VirtualAgent start() {
    agent =
        new Agent(
            new Agent.Options(
                new Selection(guardedMounts, List.of()), policy, options, maxUnwritten, dryRun),
            new Actions(loop, kernel, store, jobOptions, hooks, loop, false),
            new ExternalServices(
                List.of(new Receiver()),
                Optional.of(this::acknowledge),
                name -> new EventRecord.NodeNames(name, "node"),
                () -> jetpackWatches,
                type -> othersHaveHooks),
            SavedState.load(store),
            () -> changes++,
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
    public void note(Underway release, Optional<FileList> files) throws IOException {
      onNote.strike();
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
  public void preemptAt(long second) {
    list(event("1", "Preempt", second));
  }

  public Event event(String id, String type, long second) {
    Instant boot = loop.wallTime().minusNanos(loop.now().nanos());
    Instant due = second < 0 ? null : boot.plusSeconds(second);
    return new Event(id, type, "Scheduled", due, List.of(VM), "", "");
  }

  public void list(Event... events) {
    listed = List.of(events);
  }

  void cancel() {
    listed = List.of();
  }

  BooleanSupplier from(double second) {
    return () -> loop.second() >= second;
  }

  public void useDefaultGrace() {
    policy =
        new EventPolicy(GracePeriod.AUTO_PREEMPT, GracePeriod.AUTO_OTHER, GracePeriod.AUTO_WARNING);
  }

  /** Nothing that a search shows holds it after the unmount. Only pid 50 may be swept. */
  public void hideAHolder() {
    node.lastUnmount = () -> {};
    node.residents = List.of(resident(50, "mnt:[1]", true), resident(60, "mnt:[1]", false));
  }

  static NamespaceProcess resident(int pid, String namespace, boolean isSweepable) {
    return new NamespaceProcess(
        new ProcessInfo(new ProcessId(pid, 1), 1, 20001, "other", false),
        "user",
        namespace,
        isSweepable);
  }

  public double secondOfRecord() {
    return secondOf(() -> !records.isEmpty());
  }

  Progress saved() {
    return Progress.load(store).orElseThrow();
  }

  /** For a call that is to return only at that second. */
  void blockUntil(double second) {
    BooleanSupplier isTime = from(second);
    if (!isTime.getAsBoolean()) {
      throw new VirtualLoop.Blocked(isTime);
    }
  }

  public void runTo(double second) {
    loop.runTo(second);
  }

  /** Returns the second since the boot at which the condition came to hold. */
  double secondOf(BooleanSupplier condition) {
    return loop.secondOf(condition, () -> String.join("\n", log.all()));
  }

  public double secondOf(String deed) {
    return secondOf(() -> node.deeds.stream().anyMatch(done -> done.startsWith(deed)));
  }

  public EventRecord lastRecord() {
    return records.get(records.size() - 1);
  }
}
