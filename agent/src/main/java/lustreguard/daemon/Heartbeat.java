package lustreguard.daemon;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import lustreguard.events.Instance;
import lustreguard.journal.Log;
import lustreguard.journal.Outage;
import lustreguard.record.EventRecord;
import lustreguard.report.Author;
import lustreguard.report.NodeNote;
import lustreguard.report.ReportDirectory;
import lustreguard.state.Store;
import lustreguard.text.Text;
import lustreguard.time.Deadline;
import lustreguard.time.Moment;
import lustreguard.time.Wakeup;
import lustreguard.work.Crew;
import lustreguard.work.Workers;
import org.jspecify.annotations.Nullable;

/** Keeps this node's note in {@code report-dir}, on a thread that nothing else waits for. */
public final class Heartbeat {
  /** In {@code state-dir}, so that the release at shutdown knows the node without asking. */
  static final String NAMES_FILE = "node.json";

  private static final Duration RETRY = Duration.ofMinutes(1);
  private static final Duration FAREWELL = Duration.ofSeconds(1);

  private final ReportDirectory directory;
  private final Identity identity;
  private final Store store;
  private final Crew crew;
  private final Outage outage;
  private final Instant startedAt;
  private final Wakeup news = new Wakeup();
  private final Wakeup saidFarewell = new Wakeup();
  private volatile @Nullable String vmName;
  private volatile @Nullable Instant mountedAt;
  private volatile boolean mounted;
  private volatile boolean stopping;
  private volatile @Nullable Moment writingSince;
  private EventRecord.@Nullable NodeNames saved;

  public Heartbeat(ReportDirectory directory, Identity identity, Store store, Crew crew, Log log) {
    this.directory = directory;
    this.identity = identity;
    this.store = store;
    this.crew = crew;
    startedAt = crew.clock().wallTime();
    outage =
        new Outage(
            log,
            "cannot note this node in report-dir, and will keep trying",
            "report-dir can be written again");
  }

  void start() {
    Workers.spawn("heartbeat", this::beat);
    Workers.atExit("farewell", this::stop);
  }

  /** A simulator's VM is no node, and may bear the name of a real one. */
  void named(String name) {
    if (identity.instance().filter(Instance::simulated).isEmpty()) {
      vmName = name;
      news.signal();
    }
  }

  /** Whether a guarded file system is mounted. A release speaks for itself, so costs no write. */
  void follow(boolean isMounted, boolean isReleasing) {
    boolean now = isMounted && !isReleasing;
    if (now != mounted) {
      mountedAt = now ? crew.clock().wallTime() : mountedAt;
      mounted = now;
      if (!isReleasing) {
        news.signal();
      }
    }
  }

  private void beat() {
    Author author = Author.self();
    boolean isLast = false;
    for (Duration pause = Duration.ZERO; !isLast; ) {
      news.await(crew.clock().after(pause));
      isLast = stopping;
      String name = vmName;
      pause = name == null || write(name, author, isLast) ? NodeNote.RENEWED_EVERY : RETRY;
    }
    saidFarewell.signal();
  }

  private boolean write(String name, Author author, boolean isLast) {
    EventRecord.NodeNames node = identity.describe(name);
    if (!node.equals(saved)) {
      saved = node;
      crew.side().execute(() -> store.write(NAMES_FILE, node));
    }
    writingSince = crew.clock().now();
    try {
      directory.note(
          new NodeNote(
              EventRecord.FORMAT,
              node,
              author,
              startedAt,
              crew.clock().wallTime(),
              mountedAt,
              mounted,
              isLast));
      outage.up();
      return true;
    } catch (IOException e) {
      outage.down(Text.reason(e));
      return false;
    } finally {
      writingSince = null;
    }
  }

  /** A write that hangs has used up the patience already. */
  private void stop() {
    stopping = true;
    news.signal();
    Moment since = requireNonNullElse(writingSince, crew.clock().now());
    saidFarewell.await(new Deadline(crew.clock(), since.plus(FAREWELL)));
  }
}
