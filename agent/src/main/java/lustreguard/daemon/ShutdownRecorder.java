package lustreguard.daemon;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import lustreguard.journal.Log;
import lustreguard.publish.ReportDirectory;
import lustreguard.record.EventRecord;
import lustreguard.record.FileList;
import lustreguard.record.NoticeGiven;
import lustreguard.record.ReleaseReport;
import lustreguard.record.Underway;
import lustreguard.state.SavedState;
import lustreguard.state.Saver;
import lustreguard.state.Store;
import lustreguard.text.Text;
import lustreguard.work.Task;
import lustreguard.work.ThreadPools;
import org.jspecify.annotations.Nullable;

/**
 * What the release at shutdown leaves in {@code report-dir}. It posts nothing, since that is how
 * every scaled-in node ends.
 */
public final class ShutdownRecorder {
  private static final Duration PATIENCE = Duration.ofSeconds(2);
  private static final Duration FOR_NAMES = Duration.ofSeconds(5);

  private final ReportDirectory directory;
  private final ThreadPools pools;
  private final Log log;
  private final NoticeGiven notice;
  private final Task<Earlier> earlier;
  private final Task<EventRecord.NodeNames> node;
  private @Nullable Task<Boolean> noting;

  /** What the agent left in {@code state-dir}. */
  private record Earlier(Optional<EventRecord.NodeNames> node, boolean isReported) {}

  /**
   * Begins to find out about the node, beside the release.
   *
   * @param asking finds the names if no agent has saved them, and may block
   */
  public ShutdownRecorder(
      ReportDirectory directory,
      Store store,
      Supplier<EventRecord.NodeNames> asking,
      Duration grace,
      ThreadPools pools,
      Log log) {
    this.directory = directory;
    this.pools = pools;
    this.log = log;
    notice = new NoticeGiven(null, null, grace.toMillis(), false);
    earlier = pools.side().start(() -> recall(store));
    node =
        pools
            .side()
            .start(
                () ->
                    earlier
                        .result(pools.clock().after(Saver.PATIENCE))
                        .flatMap(Earlier::node)
                        .orElseGet(asking));
  }

  private static Earlier recall(Store store) {
    SavedState saved = SavedState.load(store);
    return new Earlier(
        store.read(Heartbeat.NAMES_FILE, EventRecord.NodeNames.class),
        saved
            .progress()
            .filter(release -> release.report().isGone())
            .filter(release -> saved.handled().hasReported(release.event().id(), release.outcome()))
            .isPresent());
  }

  /** Must not block. */
  public void begun(ReleaseReport release) {
    if (!release.dryRun()) {
      noting =
          pools
              .side()
              .start(
                  () -> {
                    directory.note(
                        Underway.of(release.event(), names(), notice, release), Optional.empty());
                    return true;
                  });
    }
  }

  /** Returns when the record is written, or soon in any case. */
  public void ended(ManualRelease.Ending ending) {
    node.result(pools.clock().after(FOR_NAMES));
    Task<Boolean> writing =
        pools
            .side()
            .start(
                () -> {
                  leave(ending.report(), ending.files());
                  return true;
                });
    try {
      writing.get(pools.clock().after(PATIENCE));
    } catch (IOException e) {
      log.warn("could not report to " + directory.name() + ": " + Text.reason(e));
    }
  }

  private void leave(ReleaseReport release, FileList files) throws IOException {
    if (noting != null) {
      noting.result(pools.clock().after(PATIENCE).halfway());
    }
    Underway progress = Underway.of(release.event(), names(), notice, release);
    if (release.outcome() == null) {
      directory.note(progress, Optional.of(files));
    } else if (release.isGone()
        && release.fileSystems().isEmpty()
        && earlier.result(pools.clock().afterMillis(0)).filter(Earlier::isReported).isPresent()) {
      // The event's record tells how this node went, and a second would count it twice.
      directory.withdraw(progress);
    } else {
      EventRecord record =
          EventRecord.of(
              release.event(), progress.node(), notice, release, pools.clock().now().sinceBoot());
      directory.write(record);
      if (!files.isEmpty() && !release.dryRun()) {
        directory.forOpenFiles(files).send(record, pools.clock().after(PATIENCE));
      }
    }
  }

  private EventRecord.NodeNames names() throws IOException {
    return node.get(pools.clock().after(FOR_NAMES));
  }
}
