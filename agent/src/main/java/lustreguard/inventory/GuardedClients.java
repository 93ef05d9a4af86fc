package lustreguard.inventory;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import lustreguard.lustre.Client;
import lustreguard.node.Kernel;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.Calls;
import lustreguard.work.Probe;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a list of the guarded Lustre clients and their targets, for those that watch or tune them.
 */
public final class GuardedClients {
  // To list the targets costs more than to read them, and few come without a mount.
  private static final Duration INTERVAL = Duration.ofSeconds(10);
  private static final Duration RETRY = Duration.ofSeconds(1);

  /** One file system's. */
  public record Entry(FileSystem fileSystem, List<Client> clients, List<String> targets) {}

  private final Calls calls;
  private final Kernel kernel;
  private final Probe<List<Entry>> listings = new Probe<>();
  // Null while a listing is wanted at once.
  private @Nullable Moment next;
  private List<FileSystem> listedFor = List.of();
  private List<Entry> entries = List.of();

  public GuardedClients(Calls calls, Kernel kernel) {
    this.calls = calls;
    this.kernel = kernel;
  }

  /** Returns whether the list has changed. */
  public boolean advance(Tick tick, List<FileSystem> guarded) {
    boolean hasChanged = listings.take().map(listing -> accept(listing, tick.now())).orElse(false);
    if (!guarded.equals(listedFor)) {
      listedFor = guarded;
      listAgain();
    }
    // It takes the turns that come anyway, so that an idle node needs no timer.
    boolean isDue = !listings.isIdle() || next == null || !tick.now().isBefore(next);
    if (isDue && (!entries.isEmpty() || hasLustre(guarded))) {
      listings.ask(
          tick,
          () -> {
            next = tick.now().plus(INTERVAL);
            return calls.start(Calls.Lane.SIDE, () -> list(guarded));
          });
    }
    return hasChanged;
  }

  private boolean accept(Call<List<Entry>> listing, Moment now) {
    if (listing.value().isEmpty()) {
      next = now.plus(RETRY);
    }
    List<Entry> listed = listing.value().orElse(entries);
    boolean hasChanged = !listed.equals(entries);
    entries = hasChanged ? listed : entries;
    return hasChanged;
  }

  private static boolean hasLustre(List<FileSystem> guarded) {
    for (FileSystem fileSystem : guarded) {
      if (fileSystem.isLustre()) {
        return true;
      }
    }
    return false;
  }

  private List<Entry> list(List<FileSystem> guarded) throws IOException {
    List<Client> all = kernel.lustreClients();
    List<Entry> found = new ArrayList<>();
    for (FileSystem fileSystem : guarded) {
      if (fileSystem.isLustre()) {
        List<Client> own = fileSystem.clientsAmong(all);
        found.add(
            new Entry(
                fileSystem, own, own.stream().flatMap(one -> one.targets().stream()).toList()));
      }
    }
    return found;
  }

  /** For a caller that has missed a target. */
  public void listAgain() {
    next = null;
  }

  public List<Entry> entries() {
    return entries;
  }
}
