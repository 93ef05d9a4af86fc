package lustreguard.flush;

import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import lustreguard.inventory.FileSystem;
import lustreguard.inventory.HolderScan;
import lustreguard.journal.Log;
import lustreguard.lustre.Target;
import lustreguard.pacing.Bandwidth;
import lustreguard.proof.Proof;
import lustreguard.record.Abandoned;
import lustreguard.state.Saver;
import lustreguard.text.Text;
import lustreguard.time.LazyTurn;
import lustreguard.time.Moment;
import lustreguard.time.NoticeTimes;
import lustreguard.time.Tick;
import lustreguard.tuning.Limits;
import lustreguard.tuning.Tuning;
import lustreguard.work.CallQueue;

/**
 * One Lustre file system's flush. Targets with little to write give back their locks at once, and
 * the others as they get there. What will not get there before the deadline is given up.
 */
public final class Flush {

  private static final Duration IDLE = Duration.ofSeconds(2);
  private static final Duration UNMOVED = Duration.ofMillis(500);
  private static final Duration STUCK = Duration.ofSeconds(3);
  private static final Duration STALLED = Duration.ofSeconds(5);
  private static final int MOST_MOUNTS_SYNCED = 8;

  // Azure may take the VM while jobs are still saving, so idle locks go back this often.
  private static final Duration BETWEEN_DROPS = Duration.ofSeconds(1);
  // A backlog that takes no longer than this, as a paced one does, need not keep its locks.
  private static final double QUICK_SECONDS = 4;
  private static final double SENT_AT_ONCE_SECONDS = 0.5;
  private static final long A_FEW_FILES = 512 << 10;
  // A drop that takes longer may be discarding clean pages, with unwritten ones behind them.
  private static final Duration SLOW_DROP = Duration.ofMillis(50);
  private static final Duration WHILE_WRITING = Duration.ofMillis(100);
  private static final Duration WHILE_RECONNECTING = Duration.ofMillis(500);

  private final FlushActions actions;
  private final Proof proof;
  private final Log log;
  private final LockDrops drops;
  private final Abandonment abandonment;
  private final CallQueue<String, Boolean> syncs = new CallQueue<>(MOST_MOUNTS_SYNCED);
  private final Map<String, Backlog> backlogs = new LinkedHashMap<>();
  private final Map<String, RpcQueue> queues = new LinkedHashMap<>();

  private final Limits windows;
  private final ArrivalRate arrivals;
  private final Moment began;

  // A turn comes with every call's answer, and there may be hundreds of targets to judge.
  private final LazyTurn judgement = new LazyTurn();

  private List<Backlog> unwritten = List.of();
  private Optional<Moment> judgedAgainst = Optional.empty();
  private boolean hasScan;
  private Moment nextSync;
  private Moment lastReading;
  private long little = Long.MAX_VALUE;
  private Bandwidth bandwidth = Bandwidth.UNKNOWN;
  private boolean hasReading;
  private boolean hasMetBacklog;
  private boolean hasTriedSync;
  private boolean hasSynced;
  private boolean holdersHaveEnded;
  // The call that writes the open files reads it between turns.
  private volatile boolean mayHaveWriters = true;

  /** Takes what an earlier process gave up. */
  public Flush(
      FlushActions actions,
      Proof proof,
      Saver saver,
      List<Abandoned> earlier,
      Log log,
      Moment now) {
    this.actions = actions;
    this.proof = proof;
    this.log = log;
    drops = new LockDrops(actions, proof, now);
    abandonment = new Abandonment(actions.tuning(), saver, earlier, log);
    windows = actions.tuning().newLimits();
    arrivals = new ArrivalRate(now);
    began = now;
    lastReading = now;
    nextSync = now;
  }

  /** Takes a reading of every target, which was begun at that moment. */
  public void saw(List<Target> targets, Moment begun) {
    if (!hasReading && !targets.isEmpty()) {
      hasReading = true;
      log.info(
          "flushing, and dropping the cached locks on " + Text.count(targets.size(), "target"));
    }
    Set<String> names = new HashSet<>();
    for (Target target : targets) {
      names.add(target.name());
      backlogs
          .computeIfAbsent(target.name(), unused -> new Backlog(target, begun))
          .saw(target, begun);
      abandonment.saw(target, begun);
    }
    backlogs.keySet().retainAll(names);
    lastReading = begun;
    long total = targets.stream().mapToLong(Target::dirtyBytes).sum();
    arrivals.saw(total, bandwidth, begun);
    // The rate is trusted only once it has had time to follow a link that slowed at the notice.
    boolean isQuick =
        !holdersHaveEnded
            && began.plus(IDLE).isBefore(begun)
            && total < bandwidth.atLeast() * QUICK_SECONDS;
    long writing = targets.stream().filter(target -> target.dirtyBytes() > A_FEW_FILES).count();
    little =
        bandwidth.atLeast() == 0
            ? Long.MAX_VALUE
            : Math.max(
                A_FEW_FILES,
                (long) (bandwidth.atLeast() * SENT_AT_ONCE_SECONDS / Math.max(1, writing)));
    drops.saw(targets, begun, target -> isQuick || !hasBacklog(target));
    review();
  }

  /** What a drop has sent cannot be called back, so on a slow link less counts as too much. */
  private boolean hasBacklog(Target target) {
    return target.hasBacklog() || target.dirtyBytes() > little;
  }

  /** It needs a reading that is begun at this moment or later. */
  public Moment nextReading() {
    Duration interval = Target.readingInterval(WHILE_WRITING, backlogs.size() + unwritten.size());
    if (abandonment.isReconnecting()) {
      return lastReading.plus(Collections.min(List.of(interval, WHILE_RECONNECTING)));
    }
    if (isWriting()) {
      return lastReading.plus(interval);
    }
    return lastReading.isBefore(drops.wantedSince())
        ? drops
            .wantedSince()
            .orLater(lastReading.plus(Target.readingInterval(Duration.ZERO, backlogs.size())))
        : drops.wantedSince();
  }

  public boolean needsOnlyDirtyBytes() {
    return isWriting() && !abandonment.isReconnecting();
  }

  /** Nobody is left to write, but for newcomers. */
  public void holdersHaveEnded(Moment now) {
    holdersHaveEnded = true;
    mayHaveWriters = false;
    backlogs.values().forEach(Backlog::restart);
    drops.again(now);
    review();
  }

  public void dropLocksAgain(Tick tick) {
    drops.again(tick.now());
    tick.wakeAt(tick.now());
  }

  /**
   * Takes a turn.
   *
   * @param scan the latest look at the file system's mounts, if there has been one
   * @param deadline the one against which data may be given up, if there is one
   */
  public void advance(
      Tick tick, FileSystem fileSystem, Optional<HolderScan> scan, Optional<Moment> deadline) {
    bandwidth = actions.pacing().bandwidth(fileSystem);
    if (!holdersHaveEnded && tick.hasReached(drops.wantedSince().plus(BETWEEN_DROPS))) {
      dropLocksAgain(tick);
    }
    if (drops.advance(tick) || !deadline.equals(judgedAgainst) || scan.isPresent() != hasScan) {
      judgedAgainst = deadline;
      hasScan = scan.isPresent();
      review();
    }
    advanceSyncs(tick);
    judgement.run(
        tick,
        own -> {
          write(fileSystem, scan, own);
          keepTo(deadline, own);
        });
    if (abandonment.advance(tick, deadline.isPresent())) {
      review();
    }
    proof.noteLoss(abandonment.hasLosses());
  }

  /** Something has changed that the judgement rests on. */
  private void review() {
    unwritten = backlogs.values().stream().filter(this::isUnwritten).toList();
    judgement.wake();
  }

  /** It has a backlog, or its drop is still writing. */
  private boolean isUnwritten(Backlog backlog) {
    Target target = backlog.target();
    return (hasBacklog(target) || (target.dirtyBytes() > 0 && drops.isUnderway(target.name())))
        && !abandonment.has(target.name());
  }

  private void write(FileSystem fileSystem, Optional<HolderScan> scan, Tick tick) {
    List<Backlog> large =
        unwritten.stream().filter(backlog -> hasBacklog(backlog.target())).toList();
    if (large.isEmpty()) {
      if (unwritten.stream().anyMatch(backlog -> waitsBehindADrop(backlog.target(), tick))) {
        sync(scan, tick);
      }
      return;
    }
    if (!hasMetBacklog) {
      hasMetBacklog = true;
      log.info(
          Text.bytes(large.stream().mapToLong(backlog -> backlog.target().dirtyBytes()).sum())
              + " is unwritten on "
              + Text.count(large.size(), "target")
              + ", whose locks are dropped when it has been written");
      if (!holdersHaveEnded) {
        fileSystem
            .devices()
            .forEach(device -> actions.writeOpenFiles(device, () -> mayHaveWriters));
      }
    }
    // syncfs queues every file, and then blocks the writeback thread until the largest is written.
    // A checkpoint that came later would wait behind it. So it is only early if nothing is moving.
    if (holdersHaveEnded || large.stream().allMatch(backlog -> backlog.isUnchangedFor(IDLE))) {
      sync(scan, tick);
    }
  }

  private boolean waitsBehindADrop(Target target, Tick tick) {
    return target.trouble().isEmpty() && drops.isOverdue(target.name(), tick, SLOW_DROP);
  }

  private void sync(Optional<HolderScan> scan, Tick tick) {
    if (scan.isPresent() && syncs.isEmpty() && tick.hasReached(nextSync)) {
      hasTriedSync = true;
      nextSync = tick.now().plus(IDLE);
      scan.get().attachments().stream()
          .filter(attachment -> attachment.mount().isLustre())
          .limit(MOST_MOUNTS_SYNCED)
          .forEach(attachment -> syncs.add(attachment.key(), () -> actions.sync(attachment)));
      advanceSyncs(tick);
    }
  }

  private void advanceSyncs(Tick tick) {
    syncs.advance(tick, (mount, sync) -> hasSynced |= sync.value().orElse(false));
  }

  private void keepTo(Optional<Moment> deadline, Tick tick) {
    Optional<Moment> near =
        deadline.filter(end -> tick.hasReached(end.minus(NoticeTimes.RPC_WINDOW_SHORTENS)));
    if (near.isPresent() && !unwritten.isEmpty()) {
      Forecast forecast =
          new Forecast(
              tick.now(),
              near.get(),
              unwritten.stream().mapToLong(backlog -> backlog.target().dirtyBytes()).sum(),
              unwritten.size(),
              bandwidth.limitedTo(
                  unwritten.stream().mapToDouble(Backlog::mostBytesPerSecond).sum()),
              arrivals);
      unwritten.forEach(backlog -> judge(backlog, forecast, tick));
    }
    queues.entrySet().removeIf(queue -> !keepShort(queue.getKey(), queue.getValue(), near, tick));
    unwritten = unwritten.stream().filter(this::isUnwritten).toList();
  }

  /**
   * It stays short through a better forecast, which may not last. Returns false once it is back.
   */
  private boolean keepShort(String target, RpcQueue queue, Optional<Moment> near, Tick tick) {
    Backlog backlog = backlogs.get(target);
    if (near.isEmpty()
        || backlog == null
        || !(hasBacklog(backlog.target()) || abandonment.has(target))) {
      queue.putBack();
      return false;
    }
    if (backlog.isMeasured() && !abandonment.has(target)) {
      boolean varies =
          backlog.bytesPerSecond() > 0
              && !tick.hasReached(near.get().minus(NoticeTimes.RPC_WINDOW_STAYS_SHORT));
      queue.fitTo(backlog.bytesPerSecond(), varies, Tuning.changeInterval(queues.size()), tick);
    }
    return true;
  }

  private void judge(Backlog backlog, Forecast forecast, Tick tick) {
    Target target = backlog.target();
    boolean isStuck =
        backlog.isUnchangedFor(STUCK)
            || (backlog.isMeasured()
                && backlog.bytesPerSecond() == 0
                && (target.trouble().isPresent() || drops.isOverdue(target.name(), tick, STALLED)));
    if (!isStuck && !forecast.isTooSlow(backlog)) {
      return;
    }
    // Scattered pages move only once a sync asks for them. Their rate until then says nothing of
    // the link, and a window that was fitted to it would itself make them too slow.
    boolean mayAwaitSync = !hasTriedSync && backlog.bytesPerSecond() == 0;
    if (hasBacklog(target)
        && !mayAwaitSync
        && Target.isOst(target.name())
        && !queues.containsKey(target.name())) {
      if (queues.isEmpty()) {
        log.warn(
            Text.bytes(forecast.unwritten())
                + " will not arrive in time at this rate: shortening the queues of RPCs");
      }
      queues.put(target.name(), new RpcQueue(windows, target.name(), tick.now()));
    }
    Moment due =
        forecast.isTooSlow(backlog)
            ? forecast.timeToGiveUp()
            : forecast.deadline().minus(NoticeTimes.GIVING_UP);
    if (holdersHaveEnded && tick.hasReached(due)) {
      abandonment.giveUp(target, backlog.bytesPerSecond() == 0);
    }
  }

  /** Whether a target has yet to write its data, or to connect again. */
  public boolean isWriting() {
    return !unwritten.isEmpty() || abandonment.isReconnecting();
  }

  /** Whether every target that had little to write has given back its locks. */
  public boolean hasDroppedLocks() {
    return drops.haveAllAnswered();
  }

  /**
   * Whether an unmount must wait. Its teardown would write the data too, but could then no longer
   * be made to give it up and disconnect.
   */
  public boolean needsTheClient(Optional<Moment> deadline, Tick tick) {
    if (!abandonment.isSettled(tick)) {
      return true;
    }
    if (deadline.isPresent()) {
      for (Backlog backlog : unwritten) {
        // Where no path leads to the mount, only the teardown can set scattered pages moving.
        boolean isBeyondSync =
            hasTriedSync && !hasSynced && syncs.isEmpty() && backlog.isUnchangedFor(UNMOVED);
        if (backlog.target().trouble().isEmpty() && !isBeyondSync) {
          return true;
        }
      }
    }
    return false;
  }

  public boolean hasStalled() {
    return !unwritten.isEmpty()
        && unwritten.stream().allMatch(backlog -> backlog.isUnchangedFor(STALLED));
  }

  /** Whether it is known to be writing, or waiting for a server. */
  public boolean isUnfinished(Tick tick) {
    return !syncs.isEmpty()
        || isWriting()
        || proof.targetNames().stream().anyMatch(target -> isSilent(target, tick));
  }

  /** Whether the target has yet to answer a drop of its locks. */
  public boolean isSilent(String target, Tick tick) {
    return drops.isSilent(target, tick);
  }

  public List<Abandoned> abandoned() {
    return abandonment.all();
  }

  /** Gives up nothing more, and puts back what it has changed. Returns whether that is done. */
  public boolean stop(Tick tick) {
    mayHaveWriters = false;
    queues.clear();
    windows.clear();
    abandonment.advance(tick, false);
    return abandonment.isSettled(tick);
  }
}
