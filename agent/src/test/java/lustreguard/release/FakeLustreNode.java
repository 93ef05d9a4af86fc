package lustreguard.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import lustreguard.linux.Device;
import lustreguard.linux.Disposition;
import lustreguard.linux.HolderCriteria;
import lustreguard.linux.Liveness;
import lustreguard.linux.LoopDevice;
import lustreguard.linux.Mount;
import lustreguard.linux.MountInfo;
import lustreguard.linux.MountTable;
import lustreguard.linux.Namespace;
import lustreguard.linux.OtherNamespaces;
import lustreguard.linux.Pause;
import lustreguard.linux.Pipes;
import lustreguard.linux.ProcessId;
import lustreguard.linux.ProcessInfo;
import lustreguard.linux.ProgramKind;
import lustreguard.linux.RelatedProcess;
import lustreguard.linux.Signal;
import lustreguard.linux.SignalTarget;
import lustreguard.linux.Unmount;
import lustreguard.lustre.Client;
import lustreguard.lustre.LustreFiles;
import lustreguard.lustre.Parameter;
import lustreguard.lustre.Target;
import lustreguard.lustre.WriteStats;
import lustreguard.node.ClosedFiles;
import lustreguard.node.Holder;
import lustreguard.node.Holders;
import lustreguard.node.Kernel;
import lustreguard.node.NamespaceProcess;
import lustreguard.node.Role;
import lustreguard.node.Writer;
import lustreguard.node.Writers;
import lustreguard.simulation.VirtualLoop;
import lustreguard.testing.Fixtures;

/**
 * A kernel with Lustre mounted: the parameter files and mountinfo that a real client printed, in a
 * directory that the product's own reader reads. It signals and unmounts nothing real.
 */
final class FakeLustreNode implements Kernel {
  static final Namespace OWN = new Namespace("mnt:[1]", "", Optional.empty());

  final List<Mount> mounts = new CopyOnWriteArrayList<>();
  final List<String> deeds = new CopyOnWriteArrayList<>();

  final List<String> drops = new CopyOnWriteArrayList<>();

  /** What the last unmount does. */
  Runnable lastUnmount = () -> remove("llite|osc|mdc");

  BooleanSupplier goesOnWriting = () -> false;
  Runnable onSync = () -> {};
  List<Writer> writers = List.of();
  List<ClosedFiles> closed = List.of();
  BooleanSupplier answersWithClosed = () -> true;
  List<Mount> watched = List.of();
  BooleanSupplier mayForget = () -> false;

  /** When the holder ends after its SIGTERM. */
  BooleanSupplier jobHasFinished = () -> true;

  /** Whether the holder gets out of the kernel once it has been killed. */
  BooleanSupplier mayExit = () -> true;

  /** By the name of the kernel's call. */
  final Map<String, VirtualAgent.Fault> faults = new HashMap<>();

  /** The other namespaces' mounts. */
  final Map<Namespace, List<Mount>> copies = new LinkedHashMap<>();

  List<LoopDevice> loops = List.of();
  boolean isDetachedStillHeld;
  boolean isReadingSlowly;
  boolean keepsLocks;
  int searches;
  int wholeReadings;
  List<Holder> tracers = List.of();
  List<NamespaceProcess> residents = List.of();
  int refusedKills;
  int hangingKills;
  boolean hasJobs;
  boolean isCovered;
  int listings;
  int failingWrites;

  private final Map<ProcessId, FakeHolder> others = new LinkedHashMap<>();
  private final Path root;
  private final LustreFiles files;
  private final Set<String> silent = ConcurrentHashMap.newKeySet();
  private final Holder job =
      new Holder(
          new ProcessInfo(new ProcessId(4711, 1), 0, 20001, "wrf", false),
          "user",
          "open file",
          Role.ORDINARY);

  FakeLustreNode(Path root, String version) throws IOException {
    this.root = root;
    files = new LustreFiles(root);
    for (String line :
        Fixtures.resource("lustre/" + version + "/parameters.txt").lines().toList()) {
      String[] pathAndContent = line.split(":", 2);
      Path file = Path.of(root + pathAndContent[0]);
      Files.createDirectories(file.getParent());
      Files.writeString(file, pathAndContent[1] + "\n");
    }
    mounts.addAll(
        MountInfo.parse(Fixtures.resource("lustre/" + version + "/mountinfo.txt").getBytes(UTF_8)));
  }

  FakeHolder addHolder(int pid, Role role) {
    return others.computeIfAbsent(new ProcessId(pid, 1), id -> new FakeHolder(pid, role, deeds));
  }

  Mount lustre() {
    return mounts.stream().filter(Mount::isLustre).findFirst().orElseThrow();
  }

  /** On whatever that path leads to now. */
  Mount mount(String type, String source, String point) {
    int id = 100 + deeds.size() + mounts.size();
    int parent = table().containing(point).orElseThrow().id();
    Mount mount =
        new Mount(id, parent, new Device(0, id), "/", point, "rw", false, type, source, "rw");
    mounts.add(mount);
    return mount;
  }

  /** Makes that call fail, and notes each try among the deeds. */
  void refuse(String call, String why) {
    faults.put(
        call,
        () -> {
          deeds.add("try");
          throw new IOException(why);
        });
  }

  private void meet(String call) throws IOException {
    faults.getOrDefault(call, () -> {}).strike();
  }

  List<Path> find(String regex) {
    try (Stream<Path> all = Files.walk(root)) {
      return all.filter(path -> ("/" + root.relativize(path)).matches(regex)).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void write(String regex, String content) throws IOException {
    assertThat(find(regex)).isNotEmpty();
    for (Path file : find(regex)) {
      Files.writeString(file, content + "\n");
    }
  }

  /** The name of the first client's target that has this in it. */
  String target(String part) {
    try {
      return files.clients().get(0).targets().stream()
          .filter(name -> name.contains(part))
          .findFirst()
          .orElseThrow();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** As the kernel would change it. Nothing happens once the target has gone. */
  void set(String target, Parameter parameter, long value) {
    try {
      if (files.read(target, parameter).isPresent()) {
        files.write(target, parameter, Long.toString(value));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** As client_adjust_max_dirty in Lustre's obd.h does, with RPCs of 4 MiB. */
  void connect(String target) {
    long window = 4 * Parameter.number(read(target, Parameter.RPCS_IN_FLIGHT));
    long limit = Parameter.number(read(target, Parameter.MAX_DIRTY_MB));
    set(target, Parameter.MAX_DIRTY_MB, Math.max(window, limit));
  }

  /** Takes every client's entries out of these directories, as a teardown does. */
  void remove(String directories) {
    for (Path directory : find("/sys/fs/lustre/(" + directories + ")")) {
      assertThat(
              directory.toFile().renameTo(root.resolve("gone-" + directory.getFileName()).toFile()))
          .isTrue();
    }
  }

  /** Puts back what the last unmount has taken out. */
  void mountAgain() {
    for (Path gone : find("/gone-[^/]*")) {
      String name = gone.getFileName().toString().substring("gone-".length());
      assertThat(gone.toFile().renameTo(root.resolve("sys/fs/lustre/" + name).toFile())).isTrue();
    }
  }

  /** A new OST of the first client, as when the file system grows. */
  void addOst(String name, long unwritten) throws IOException {
    String target = target("OST0000").replace("OST0000", name);
    Path directory = Files.createDirectory(root.resolve("sys/fs/lustre/osc").resolve(target));
    Files.writeString(directory.resolve("cur_dirty_bytes"), unwritten + "\n");
    Path locks = Files.createDirectory(root.resolve("sys/fs/lustre/ldlm/namespaces/" + target));
    Files.writeString(locks.resolve("resource_count"), "0\n");
  }

  /** Puts a file in the directory's place, so that to list it fails. */
  void jam(String directory) {
    try {
      Files.createFile(root.resolve("sys/fs/lustre").resolve(directory));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The target has unwritten data, and a drop of its locks never returns. */
  void silence(String target, String state) throws IOException {
    silent.add(target);
    write(".*" + target + ".*/ost_server_uuid", "lustrefs-" + target + "_UUID\t" + state);
    write(".*" + target + ".*/resource_count", "2");
    write(".*" + target + ".*/cur_dirty_bytes", "8192");
  }

  @Override
  public void dropLocks(String target) throws IOException {
    meet("drop " + files.target(target).label());
    if (silent.stream().anyMatch(target::contains)) {
      throw VirtualLoop.Blocked.forEver();
    }
    files.dropLocks(target);
    drops.add(files.target(target).label());
    if (keepsLocks) {
      return;
    }
    for (String zero :
        List.of(
            "ldlm/namespaces/" + target + "/resource_count",
            "osc/" + target + "/cur_dirty_bytes")) {
      if (Files.exists(root.resolve("sys/fs/lustre/" + zero))) {
        Files.writeString(root.resolve("sys/fs/lustre/" + zero), "0\n");
      }
    }
  }

  @Override
  public void trimCache(String target, long mebibytes) throws IOException {
    write(target, Parameter.CACHED_MB, Long.toString(mebibytes));
  }

  @Override
  public Optional<String> read(String target, Parameter parameter) {
    return files.read(target, parameter);
  }

  @Override
  public void write(String target, Parameter parameter, String value) throws IOException {
    if (failingWrites > 0) {
      failingWrites--;
      throw new IOException("Cannot allocate memory");
    }
    files.write(target, parameter, value);
    deeds.add(target.replaceFirst("(-osc|-mdc)?-\\w+$", "") + " " + parameter + " " + value);
    if (parameter == Parameter.RPCS_IN_FLIGHT) {
      connect(target);
    }
    if (parameter == Parameter.ACTIVE && value.equals("0")) {
      silent.removeIf(target::contains);
      files.write(target, Parameter.UNWRITTEN_BYTES, "0");
    }
  }

  @Override
  public boolean sync(Namespace namespace, Mount mount) {
    deeds.add("sync " + mount.point());
    onSync.run();
    return !isCovered;
  }

  @Override
  public void writeOpenFiles(Device device, BooleanSupplier goOn) {
    deeds.add("start writing");
    goesOnWriting = goOn;
  }

  @Override
  public Writers writers(Set<Device> devices) throws IOException {
    meet("writers");
    return new Writers(devices.isEmpty() ? List.of() : writers, false, true);
  }

  @Override
  public void watchWrites(List<Mount> mounts, BooleanSupplier mayForget) throws IOException {
    meet("watchWrites");
    watched = mounts;
    this.mayForget = mayForget;
  }

  @Override
  public List<ClosedFiles> closedFiles() throws IOException {
    if (!answersWithClosed.getAsBoolean()) {
      throw new IOException("no answer");
    }
    return closed;
  }

  @Override
  public Map<ProcessId, SignalTarget> signalTargets(Collection<ProcessId> processes, int signal) {
    return processes.stream()
        .collect(
            toMap(
                id -> id,
                id ->
                    new SignalTarget(
                        others.containsKey(id) ? others.get(id).onSigterm : Disposition.HANDLED,
                        id.pid(),
                        1,
                        ProgramKind.OTHER,
                        false)));
  }

  @Override
  public Map<ProcessId, Pipes> pipes(Collection<ProcessId> processes) {
    return Map.of();
  }

  @Override
  public boolean hasCrashed(ProcessId process) {
    return false;
  }

  @Override
  public Map<Pause, String> pauseOnly(Set<Pause> wanted) {
    throw new AssertionError("this node has no scheduler");
  }

  @Override
  public Set<ProcessId> warn(List<ProcessId> processes, int signal) {
    throw new AssertionError("this node has no scheduler");
  }

  @Override
  public List<RelatedProcess> relatives(Set<ProcessId> processes, Set<Integer> sessions) {
    return List.of();
  }

  @Override
  public boolean hasJobs() {
    return hasJobs;
  }

  @Override
  public Unmount.Result unmount(Unmount plan) throws IOException {
    boolean isOwn = plan.namespace().isOwn();
    String deed =
        "unmount " + plan.mount().point() + (isOwn ? "" : " in " + plan.namespace().name());
    meet(deed);
    deeds.add(deed);
    List<Mount> table = isOwn ? mounts : copies.get(plan.namespace());
    table.removeAll(
        new MountTable(plan.namespace(), List.copyOf(table)).descendantsOf(plan.mount()));
    if (!table.remove(plan.mount())) {
      return Unmount.Result.NOT_THERE;
    }
    if (isOwn) {
      plan.seal().ifPresent(source -> mount("tmpfs", source, plan.mount().point()));
    }
    if (plan.mount().isLustre()) {
      tearDownIfUnmounted();
    }
    return new Unmount.Result(true, plan.seal().isPresent(), List.of());
  }

  void tearDownIfUnmounted() {
    if (Stream.concat(mounts.stream(), copies.values().stream().flatMap(List::stream))
        .noneMatch(Mount::isLustre)) {
      lastUnmount.run();
    }
  }

  @Override
  public boolean isTearingDown(Device device) {
    return false;
  }

  @Override
  public void detach(LoopDevice loop) throws IOException {
    meet("detach");
    deeds.add("detach " + loop.name());
    loops = loops.stream().filter(other -> !other.equals(loop)).toList();
  }

  @Override
  public MountTable ownMounts() throws IOException {
    meet("ownMounts");
    return table();
  }

  MountTable table() {
    return new MountTable(OWN, List.copyOf(mounts));
  }

  @Override
  public OtherNamespaces otherMounts(MountTable own, Predicate<Mount> wanted) {
    List<MountTable> tables = new ArrayList<>();
    copies.forEach((namespace, table) -> tables.add(new MountTable(namespace, List.copyOf(table))));
    return tables.isEmpty()
        ? OtherNamespaces.NONE
        : new OtherNamespaces(tables, id -> false, List.of());
  }

  @Override
  public String resolve(MountTable own, String path) {
    return path;
  }

  @Override
  public boolean isVacant(MountTable own, String path) {
    return false;
  }

  @Override
  public Holders holders(String search, HolderCriteria criteria, boolean marksSlurmJobs)
      throws IOException {
    meet("holders");
    searches++;
    List<Holder> found = new ArrayList<>();
    Set<Integer> unread = new HashSet<>();
    if (search.contains(Mount.LUSTRE) && liveness(job.id()) == Liveness.RUNNING) {
      found.add(job);
    }
    for (FakeHolder other : others.values()) {
      if (other.isRunning() && !other.isReadable.getAsBoolean()) {
        unread.add(other.id.pid());
      } else if (other.isRunning() && search.contains(other.type) && other.holds.getAsBoolean()) {
        found.add(other.holder());
      }
    }
    return new Holders(found, Set.of(), unread, isReadingSlowly, pid -> true);
  }

  @Override
  public Liveness liveness(ProcessId process) {
    if (others.containsKey(process)) {
      return others.get(process).isRunning() ? Liveness.RUNNING : Liveness.GONE;
    }
    boolean hasEnded =
        deeds.contains("SIGKILL") || (deeds.contains("SIGTERM") && jobHasFinished.getAsBoolean());
    if (!hasEnded) {
      return Liveness.RUNNING;
    }
    return !process.equals(job.id()) || mayExit.getAsBoolean() ? Liveness.GONE : Liveness.EXITING;
  }

  @Override
  public Map<ProcessId, Boolean> signal(List<ProcessId> processes, Signal signal) {
    if (signal == Signal.SIGKILL && hangingKills-- > 0) {
      throw VirtualLoop.Blocked.forEver();
    }
    if (signal == Signal.SIGKILL && refusedKills-- > 0) {
      return Map.of();
    }
    return processes.stream()
        .collect(
            toMap(id -> id, id -> deeds.add(signal + (id.equals(job.id()) ? "" : " " + id.pid()))));
  }

  @Override
  public List<Holder> tracersOf(List<ProcessId> stuck) {
    return tracers;
  }

  @Override
  public List<ProcessId> thaw(List<ProcessId> stuck) {
    deeds.add("thaw");
    return List.of();
  }

  @Override
  public List<String> abortFuseBlocking(List<ProcessId> stuck) {
    deeds.add("abort FUSE");
    return List.of();
  }

  @Override
  public boolean seal(Mount below, String point, String source) throws IOException {
    meet("seal");
    deeds.add("seal " + point);
    mount("tmpfs", source, point);
    return true;
  }

  @Override
  public List<Client> lustreClients() throws IOException {
    listings++;
    return files.clients();
  }

  @Override
  public Optional<WriteStats> lustreWrites(String target) {
    return files.writes(target);
  }

  @Override
  public boolean isLustreGone(String name) {
    return files.isGone(name);
  }

  @Override
  public Target lustreTarget(String name) {
    wholeReadings++;
    return files.target(name);
  }

  /** The captures do not say which is which, so the clients are dealt out in order. */
  @Override
  public Optional<String> lustreInstanceOf(Namespace namespace, Mount mount) {
    List<Path> clients = find("/sys/fs/lustre/llite/[^/]*").stream().sorted().toList();
    String name =
        clients.get(List.of("/mnt/l", "/mnt/s", "/mnt/2").indexOf(mount.point())).toString();
    return Optional.of(name.substring(name.lastIndexOf('-') + 1));
  }

  @Override
  public List<LoopDevice> loops() {
    return loops;
  }

  @Override
  public List<NamespaceProcess> residents() throws IOException {
    meet("residents");
    return residents;
  }

  @Override
  public int watch(Namespace namespace, Mount mount) {
    assertThat(mount.isLustre()).as("Lustre is proved by sysfs").isFalse();
    return mount.id();
  }

  @Override
  public boolean hasEnded(int watch, Device device) {
    return !isDetachedStillHeld && mounts.stream().noneMatch(mount -> mount.id() == watch);
  }
}
