package lustreguard.daemon;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicBoolean;
import lustreguard.events.Instance;
import lustreguard.journal.Log;
import lustreguard.journal.Outage;
import lustreguard.publish.Activity;
import lustreguard.publish.Author;
import lustreguard.publish.NodeNote;
import lustreguard.publish.NoteAllowance;
import lustreguard.publish.ReportDirectory;
import lustreguard.record.EventRecord;
import lustreguard.state.ReportLocation;
import lustreguard.state.Store;
import lustreguard.text.Text;
import lustreguard.time.Clock;
import lustreguard.time.Deadline;
import lustreguard.time.Moment;
import lustreguard.time.Wakeup;
import lustreguard.work.ThreadPools;
import lustreguard.work.Workers;
import org.jspecify.annotations.Nullable;

/** Keeps this node's note in {@code report-dir}, on a thread that nothing else waits for. */
public final class Heartbeat {
  /** In {@code state-dir}, so that the release at shutdown knows the node without asking. */
  static final String NAMES_FILE = "node.json";

  private static final Duration LOOK_EVERY = Duration.ofSeconds(10);
  private static final Duration RETRY = Duration.ofMinutes(1);
  private static final Duration LAST_NOTE = Duration.ofSeconds(1);

  private final ReportDirectory directory;
  private final Identity identity;
  private final ActivityReader activity;
  private final Store store;
  private final ThreadPools pools;
  private final Outage outage;
  private final Instant startedAt;
  private final Wakeup news = new Wakeup();
  private final AtomicBoolean hasNews = new AtomicBoolean();
  private final Wakeup wroteLastNote = new Wakeup();
  private volatile @Nullable String vmName;
  private volatile @Nullable Instant mountedAt;
  private volatile boolean mounted;
  private volatile boolean releasing;
  private volatile boolean stopping;
  private volatile @Nullable Moment writingSince;
  private EventRecord.@Nullable NodeNames saved;

  public Heartbeat(
      ReportDirectory directory,
      Identity identity,
      ActivityReader activity,
      Store store,
      ThreadPools pools,
      Log log) {
    this.directory = directory;
    this.identity = identity;
    this.activity = activity;
    this.store = store;
    this.pools = pools;
    startedAt = pools.clock().wallTime();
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
      announce();
    }
  }

  /** Whether a guarded file system is mounted. A release speaks for itself, so costs no write. */
  void follow(boolean isMounted, boolean isReleasing) {
    releasing = isReleasing;
    boolean now = isMounted && !isReleasing;
    if (now != mounted) {
      mountedAt = now ? pools.clock().wallTime() : mountedAt;
      mounted = now;
      if (!isReleasing) {
        announce();
      }
    }
  }

  private void announce() {
    hasNews.set(true);
    news.signal();
  }

  private void beat() {
    Author author = Author.self();
    Clock clock = pools.clock();
    NoteAllowance allowance = new NoteAllowance(clock.now());
    pools
        .side()
        .execute(() -> store.write(ReportLocation.FILE, new ReportLocation(directory.name())));
    Activity seen = Activity.UNKNOWN;
    boolean isLast = false;
    for (Duration pause = Duration.ZERO; !isLast; ) {
      news.await(clock.after(pause));
      pause = LOOK_EVERY;
      // A release needs the processor, and a stop is in a hurry.
      seen = releasing || stopping ? seen : activity.read();
      isLast = stopping;
      String name = vmName;
      if (name != null
          && (hasNews.getAndSet(false) || isLast || allowance.isDue(seen, clock.now()))) {
        if (write(name, author, seen, isLast)) {
          allowance.written(seen, clock.now());
        } else {
          hasNews.set(true);
          pause = RETRY;
        }
      }
    }
    wroteLastNote.signal();
  }

  private boolean write(String name, Author author, Activity seen, boolean isLast) {
    EventRecord.NodeNames node = identity.describe(name);
    if (!node.equals(saved)) {
      saved = node;
      pools.side().execute(() -> store.write(NAMES_FILE, node));
    }
    writingSince = pools.clock().now();
    try {
      directory.note(
          new NodeNote(
              EventRecord.FORMAT,
              node,
              author,
              startedAt,
              pools.clock().wallTime(),
              mountedAt,
              mounted,
              isLast,
              pools.clock().now().sinceBoot().toMillis(),
              seen));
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
    Moment since = requireNonNullElse(writingSince, pools.clock().now());
    wroteLastNote.await(new Deadline(pools.clock(), since.plus(LAST_NOTE)));
  }
}
