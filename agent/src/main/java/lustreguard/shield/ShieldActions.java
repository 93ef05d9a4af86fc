package lustreguard.shield;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.ToLongFunction;
import lustreguard.inventory.FileSystem;
import lustreguard.inventory.Surveyor;
import lustreguard.kernel.Holders;
import lustreguard.kernel.Kernel;
import lustreguard.kernel.Role;
import lustreguard.linux.Mount;
import lustreguard.linux.Namespace;
import lustreguard.lustre.Client;
import lustreguard.lustre.Parameter;
import lustreguard.lustre.Target;
import lustreguard.state.Store;
import lustreguard.work.Call;
import lustreguard.work.Calls;
import org.jspecify.annotations.Nullable;

/**
 * Everything that the shield can ask for. Each method only starts a call, and none on the release's
 * workers.
 */
public record ShieldActions(Calls calls, Kernel kernel, Store store) {
  /**
   * What a file system has to write.
   *
   * @param isHeldUp some of it is for a server that is known not to answer
   * @param counted the targets that gave a figure
   */
  record Unwritten(long bytes, boolean isHeldUp, List<String> counted) {
    static final Unwritten UNKNOWN = new Unwritten(0, false, List.of());
  }

  /**
   * Whether a file system's locks could be given back.
   *
   * @param locked the targets that have any, and would answer at once
   * @param isInUse the node has a job, or the file system may have a holder
   */
  record Use(List<String> locked, boolean isInUse) {}

  /** Lists the targets again unless some are given, and all of those still give a figure. */
  Call<Unwritten> readUnwritten(FileSystem fileSystem, List<String> known) {
    return start(
        () -> {
          Unwritten found = count(known);
          return known.isEmpty() || found.counted().size() < known.size()
              ? count(targetsOf(List.of(fileSystem)))
              : found;
        });
  }

  private Unwritten count(List<String> targets) {
    long bytes = 0;
    boolean isHeldUp = false;
    List<String> counted = new ArrayList<>();
    for (String target : targets) {
      long own = Parameter.number(kernel.read(target, Parameter.UNWRITTEN_BYTES));
      if (own >= 0) {
        counted.add(target);
        bytes += own;
        isHeldUp |= own > 0 && kernel.lustreTarget(target).trouble().isPresent();
      }
    }
    return new Unwritten(bytes, isHeldUp, counted);
  }

  Call<Boolean> sync(Mount mount) {
    return start(() -> kernel.sync(Namespace.OWN, mount));
  }

  Call<Use> readUse(FileSystem fileSystem) {
    return start(
        () -> {
          List<String> locked = new ArrayList<>();
          for (String name : targetsOf(List.of(fileSystem))) {
            if (Parameter.number(kernel.read(name, Parameter.LOCKED_OBJECTS)) > 0) {
              Target target = kernel.lustreTarget(name);
              if (!target.hasBacklog() && target.trouble().isEmpty()) {
                locked.add(name);
              }
            }
          }
          return new Use(locked, !locked.isEmpty() && (kernel.hasJobs() || mayBeHeld(fileSystem)));
        });
  }

  private boolean mayBeHeld(FileSystem fileSystem) throws IOException {
    Holders holders = Surveyor.look(kernel, Surveyor.Request.first(fileSystem)).holders();
    return !holders.unread().isEmpty() || !holders.running(Role::isAsked).isEmpty();
  }

  Call<Boolean> dropLocks(String target) {
    return start(
        () -> {
          kernel.dropLocks(target);
          return true;
        });
  }

  /** With no age, puts back all that has been tuned. Gives the number of parameters changed. */
  Call<Integer> ageLocks(List<FileSystem> fileSystems, Optional<Duration> age) {
    return start(
        () ->
            new LockAgeing(kernel, store)
                .apply(
                    age.isEmpty() ? List.of() : targetsOf(fileSystems), age.orElse(Duration.ZERO)));
  }

  Call<Exposure> measure(List<FileSystem> fileSystems, boolean shield) {
    return start(
        () -> {
          List<Target> targets = targetsOf(fileSystems).stream().map(kernel::lustreTarget).toList();
          return new Exposure(
              shield, sum(targets, Target::dirtyBytes), sum(targets, Target::lockedObjects));
        });
  }

  private static @Nullable Long sum(List<Target> targets, ToLongFunction<Target> figure) {
    LongSummaryStatistics all = targets.stream().mapToLong(figure).summaryStatistics();
    return all.getMin() < 0 ? null : all.getSum();
  }

  private List<String> targetsOf(List<FileSystem> fileSystems) throws IOException {
    List<String> targets = new ArrayList<>();
    List<Client> clients = fileSystems.isEmpty() ? List.of() : kernel.lustreClients();
    for (FileSystem fileSystem : fileSystems) {
      for (Client client : fileSystem.clientsAmong(clients)) {
        targets.addAll(client.targets());
      }
    }
    return targets;
  }

  private <T> Call<T> start(Callable<T> action) {
    return calls.start(Calls.Lane.SIDE, action);
  }
}
