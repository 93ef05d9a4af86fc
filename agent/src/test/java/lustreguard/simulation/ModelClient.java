package lustreguard.simulation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import lustreguard.linux.ClosedFile;
import lustreguard.linux.FileHandle;
import lustreguard.linux.Owner;
import lustreguard.node.ClosedFiles;
import lustreguard.time.Moment;

/**
 * One Lustre client: its OSTs, the files that are written to them, and the link that they share.
 */
final class ModelClient {
  // Also the time that an RPC takes to be answered, so a short window or a low limit costs speed.
  private static final Duration STEP = Duration.ofMillis(25);
  private static final long STATAHEAD_SECONDS = 30;

  private final VirtualLoop loop;
  private final Superblock superblock;
  private Moment asOf;
  final List<ModelOst> osts = new ArrayList<>();
  final List<ModelFile> files = new ArrayList<>();

  /** In bytes a second. */
  double bandwidth = 500e6;

  /** False where lockdown closes debugfs. */
  boolean hasStats = true;

  boolean hasMdtLocks = true;
  long statahead = STATAHEAD_SECONDS;

  ModelClient(VirtualLoop loop, Superblock superblock) {
    this.loop = loop;
    this.superblock = superblock;
    asOf = loop.now();
    addOst().accept(newFile("log", osts), 4096);
  }

  ModelOst addOst() {
    osts.add(new ModelOst("lustrefs-OST000" + osts.size() + "-osc-" + superblock.instance));
    return osts.get(osts.size() - 1);
  }

  ModelFile newFile(String name, List<ModelOst> stripes) {
    files.add(new ModelFile(name, List.copyOf(stripes)));
    return files.get(files.size() - 1);
  }

  List<String> targets() {
    return Stream.concat(
            osts.stream().map(ost -> ost.name),
            Stream.of("lustrefs-MDT0000-mdc-" + superblock.instance))
        .toList();
  }

  Optional<ModelOst> ost(String target) {
    catchUp();
    return osts.stream().filter(ost -> ost.name.equals(target)).findFirst();
  }

  /** Call it before anything that changes what is written, or how fast. */
  void catchUp() {
    while (!loop.now().isBefore(asOf.plus(STEP))) {
      asOf = step(STEP.toNanos() / 1e9) ? asOf.plus(STEP) : loop.now();
    }
  }

  /** Returns whether anything is on the move. */
  private boolean step(double seconds) {
    List<ModelOst> sending =
        osts.stream().filter(ost -> ost.isSending() && !superblock.dead).toList();
    sending.forEach(ost -> ost.carry(bandwidth * seconds / sending.size()));
    boolean isMoving = !sending.isEmpty();
    for (ModelFile file : files) {
      if (file.isBeingWritten()) {
        isMoving = true;
        long wanted = (long) (file.speed * seconds / file.stripes.size());
        long each =
            Math.min(wanted, file.stripes.stream().mapToLong(ModelOst::room).min().orElseThrow());
        for (ModelOst ost : file.stripes) {
          if (each > 0) {
            ost.accept(file, each);
          }
          if (each < wanted) {
            ost.sendAll();
          }
        }
      }
    }
    return isMoving;
  }

  long unwritten() {
    catchUp();
    return osts.stream().mapToLong(ost -> ost.dirty).sum();
  }

  /** For all that is unwritten, since the OSTs share the link. */
  Duration timeToWrite() {
    long bytes = unwritten();
    return superblock.dead || osts.stream().anyMatch(ost -> ost.isSilent && ost.dirty > 0)
        ? Duration.ofDays(1)
        : Duration.ofNanos((long) (bytes / bandwidth * 1e9));
  }

  void sendAll() {
    catchUp();
    osts.forEach(ModelOst::sendAll);
  }

  /** Blocks the call until what those have now is written or discarded. */
  void writeOut(String caller, List<ModelOst> some) {
    catchUp();
    for (ModelOst ost : some) {
      ost.sendAll();
      // A few pages take no time worth modelling.
      if (ost.dirty < 65536 && ost.isSending() && !superblock.dead) {
        ost.carry((double) ost.dirty);
      }
    }
    BooleanSupplier isWritten =
        () -> {
          catchUp();
          return some.stream().filter(ost -> ost.hasSentFor(caller)).count() == some.size();
        };
    if (!isWritten.getAsBoolean()) {
      throw new VirtualLoop.Blocked(isWritten);
    }
    some.forEach(ost -> ost.returnedTo(caller));
  }

  /** As fanotify would have told them. */
  ClosedFiles closedFiles() {
    List<ClosedFile> closed =
        files.stream()
            .filter(file -> file.writer == null || !file.writer.holdsGuarded())
            .map(
                file ->
                    new ClosedFile(
                        new FileHandle("handle of " + file.name),
                        Optional.of(ModelFile.DIRECTORY),
                        file.name,
                        Owner.UNKNOWN,
                        file.writer == null ? 0 : file.writer.id.pid(),
                        file.writer == null,
                        file.writer == null ? new Moment(0) : file.writer.heldUntil))
            .toList();
    return new ClosedFiles(superblock.device, ModelFile.DIRECTORY, closed, Set.of(), Map.of());
  }

  /** The parameters that are not as the site had them. */
  List<String> changed() {
    List<String> changed = new ArrayList<>();
    osts.stream()
        .filter(ost -> !ost.parameters.equals(ost.site))
        .forEach(ost -> changed.add(ost.name + " " + ost.parameters));
    return changed;
  }

  boolean hasSitesStatahead() {
    return statahead == STATAHEAD_SECONDS;
  }
}
