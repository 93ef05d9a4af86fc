package lustreguard.daemon;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import lustreguard.eviction.Cancellations;
import lustreguard.journal.Log;
import lustreguard.publish.ReportDirectory;
import lustreguard.restore.Restore;
import lustreguard.scheduler.detection.Schedulers;
import lustreguard.state.Progress;
import lustreguard.state.SavedFileSystem;
import lustreguard.state.Store;
import lustreguard.text.Text;
import lustreguard.work.ThreadPools;

/** Does what the {@code restore} command does, for a node whose events were cancelled. */
public record AutomaticRestore(
    Store store,
    Schedulers schedulers,
    Optional<ReportDirectory> reports,
    ThreadPools pools,
    Log log)
    implements Cancellations.Restorer {
  @Override
  public void restore(String vmName, List<String> eventIds, BooleanSupplier isStillWanted)
      throws IOException {
    if (Progress.load(store).filter(saved -> isByHand(saved, eventIds)).isPresent()) {
      log.warn("the node was released by hand or for a shutdown too, so it stays sealed");
      return;
    }
    for (Restore.Result mount : Restore.run(store, pools.clock(), isStillWanted)) {
      if (mount.problem() != null) {
        throw new IOException("cannot mount " + mount.point() + ": " + mount.problem());
      }
      log.info("mounted " + mount.point() + " from " + mount.source());
    }
    reports.ifPresent(directory -> pools.side().execute(() -> note(directory, vmName, eventIds)));
    if (schedulers.reopen(isStillWanted, pools.clock().after(Schedulers.REOPEN_LIMIT))
        == Schedulers.Reopening.REOPENED) {
      log.info("reopened this node in the scheduler");
    }
  }

  /**
   * What an earlier release unmounted is an administrator's doing, unless an event called for it.
   */
  private static boolean isByHand(Progress saved, List<String> eventIds) {
    return !eventIds.contains(saved.event().id())
        || (eventIds.size() == 1 && saved.unrestored().stream().anyMatch(it -> !isIn(saved, it)));
  }

  private static boolean isIn(Progress saved, SavedFileSystem earlier) {
    return saved.fileSystems().stream()
        .anyMatch(part -> part.identity().points().containsAll(earlier.points()));
  }

  private void note(ReportDirectory directory, String vmName, List<String> eventIds) {
    try {
      for (String id : eventIds) {
        directory.noteRestored(vmName, id, pools.clock().wallTime());
      }
    } catch (IOException e) {
      log.warn("could not write to report-dir: " + Text.reason(e));
    }
  }
}
