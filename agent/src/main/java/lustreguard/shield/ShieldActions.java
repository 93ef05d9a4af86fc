package lustreguard.shield;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.Callable;
import lustreguard.inventory.FileSystem;
import lustreguard.inventory.FileSystemScanner;
import lustreguard.linux.Mount;
import lustreguard.linux.Namespace;
import lustreguard.lustre.Client;
import lustreguard.lustre.Parameter;
import lustreguard.lustre.Target;
import lustreguard.node.Holders;
import lustreguard.node.Kernel;
import lustreguard.node.Role;
import lustreguard.work.Call;
import lustreguard.work.Calls;
import org.jspecify.annotations.Nullable;

/** Everything that the shield can ask for. None of it runs on the release's workers. */
public record ShieldActions(Calls calls, Kernel kernel) {
  /**
   * Whether a file system's locks could be given back.
   *
   * @param locked the targets that have any
   * @param lockedObjects on all of them; empty if any target's count cannot be read
   * @param isInUse the node has a job, or the file system may have a holder
   */
  record Use(List<String> locked, OptionalLong lockedObjects, boolean isInUse) {}

  /** Does nothing if one of the targets with data to write is known to be down. */
  Call<Boolean> sync(Mount mount, Set<String> dirty) {
    return start(
        () ->
            dirty.stream().allMatch(target -> kernel.lustreTarget(target).trouble().isEmpty())
                && kernel.sync(Namespace.OWN, mount));
  }

  Call<Use> readUse(FileSystem fileSystem, List<String> targets) {
    return start(
        () -> {
          List<String> locked = new ArrayList<>();
          LongSummaryStatistics counts = new LongSummaryStatistics();
          for (String target : targets) {
            long count = Parameter.number(kernel.read(target, Parameter.LOCKED_OBJECTS));
            counts.accept(count);
            if (count > 0) {
              locked.add(target);
            }
          }
          return new Use(
              locked,
              counts.getMin() < 0 ? OptionalLong.empty() : OptionalLong.of(counts.getSum()),
              !locked.isEmpty() && (kernel.hasJobs() || mayBeHeld(fileSystem)));
        });
  }

  private boolean mayBeHeld(FileSystem fileSystem) throws IOException {
    Holders holders =
        FileSystemScanner.look(kernel, FileSystemScanner.Request.first(fileSystem)).holders();
    return !holders.unread().isEmpty() || !holders.running(Role::getsSigterm).isEmpty();
  }

  /** For a worker, since it blocks. It leaves out a target that would not answer at once. */
  boolean dropLocks(String name) throws IOException {
    Target target = kernel.lustreTarget(name);
    if (target.hasBacklog() || target.trouble().isPresent()) {
      return false;
    }
    kernel.dropLocks(name);
    return true;
  }

  /** Gives the targets that had more cached. */
  Call<List<String>> trimCaches(List<String> targets, long mebibytes) {
    return start(
        () -> {
          List<String> trimmed = new ArrayList<>();
          for (String target : targets) {
            Optional<String> used =
                kernel
                    .read(target, Parameter.CACHED_MB)
                    .flatMap(text -> text.lines().findFirst())
                    .map(line -> line.replace("used_mb:", "").strip());
            if (Parameter.number(used) > mebibytes) {
              kernel.trimCache(target, mebibytes);
              trimmed.add(target);
            }
          }
          return trimmed;
        });
  }

  Call<Exposure> answer(Exposure known) {
    return start(() -> known);
  }

  Call<Exposure> measure(List<FileSystem> fileSystems, boolean shield) {
    return start(
        () -> {
          List<String> targets = targetsOf(fileSystems);
          return new Exposure(
              shield,
              sum(targets, Parameter.UNWRITTEN_BYTES),
              sum(targets, Parameter.LOCKED_OBJECTS));
        });
  }

  private @Nullable Long sum(List<String> targets, Parameter parameter) {
    long sum = 0;
    for (String target : targets) {
      long own = Parameter.number(kernel.read(target, parameter));
      // Not every version shows what an MDT has to write.
      if (own < 0 && (Target.isOst(target) || parameter != Parameter.UNWRITTEN_BYTES)) {
        return null;
      }
      sum += Math.max(0, own);
    }
    return sum;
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
