package lustreguard.release;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import lustreguard.inventory.Attachment;
import lustreguard.inventory.FileSystem;
import lustreguard.inventory.HolderScan;
import lustreguard.inventory.MountGraph;
import lustreguard.inventory.Seal;
import lustreguard.inventory.UnmountPlans;
import lustreguard.journal.Log;
import lustreguard.linux.LoopDevice;
import lustreguard.linux.Mount;
import lustreguard.linux.MountTable;
import lustreguard.linux.Namespace;
import lustreguard.linux.Unmount;
import lustreguard.state.Saver;
import lustreguard.text.Text;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.CallQueue;

/** Unmounts one file system everywhere, and keeps its mount points sealed. */
final class Unmounter {
  private static final int AT_ONCE = 4;
  private static final Duration PATIENCE = Duration.ofMillis(500);
  private static final Duration BLOCKED = Duration.ofSeconds(1);
  // Once can be a race with another unmount.
  private static final int FAILURES_WHEN_STUCK = 2;
  // A miss is common: the process that led into its namespace may just have been killed.
  private static final int MISSES_PER_FAILURE = 3;
  private static final int SEALS_AGAINST_A_HOOK = 2;
  private static final int MISSES_WHEN_STUCK = FAILURES_WHEN_STUCK * MISSES_PER_FAILURE;

  private record Try(Attachment attachment, boolean direct, Unmount unmount) {}

  private final Actions actions;
  private final Saver saver;
  private final DisplacedMounts displaced;
  private final Log log;
  private final CallQueue<String, Unmount.Result> unmounts = new CallQueue<>(AT_ONCE);
  private final CallQueue<String, Boolean> sealsAndDetaches = new CallQueue<>(AT_ONCE);
  private final Map<String, Try> tries = new HashMap<>();
  private final Map<String, Consumer<Call<Boolean>>> afterSealOrDetach = new HashMap<>();
  private final Map<String, Integer> failures = new HashMap<>();
  private final Map<String, Integer> misses = new HashMap<>();
  private final Set<String> givenUp = new HashSet<>();
  private final Map<String, Integer> seals = new HashMap<>();
  private boolean waitsForSave;
  private Moment lastChange;

  Unmounter(Actions actions, Saver saver, DisplacedMounts displaced, Log log, Moment now) {
    this.actions = actions;
    this.saver = saver;
    this.displaced = displaced;
    this.log = log;
    lastChange = now;
  }

  void unmount(HolderScan scan, Predicate<Namespace> where, FileSystem fileSystem, Tick tick) {
    String seal = Seal.sourceFor(fileSystem);
    for (Attachment attachment : scan.attachments()) {
      if (where.test(attachment.namespace())) {
        unmount(attachment, scan.graph(), seal, tick);
      }
    }
  }

  /** Goes on to the next way only while every earlier one is blocked. */
  private void unmount(Attachment attachment, MountGraph graph, String seal, Tick tick) {
    List<UnmountPlans.Plan> plans = UnmountPlans.of(graph, attachment, seal);
    for (int way = 0; way < plans.size(); way++) {
      String key = attachment.key() + " " + way;
      if (!unmounts.contains(key)) {
        Unmount unmount = plans.get(way).unmount();
        plans.get(way).disturbed().forEach(this::rememberForRestore);
        tries.put(key, new Try(attachment, graph.isDirect(attachment.mount()), unmount));
        unmounts.add(key, () -> actions.unmount(unmount));
      }
      if (!unmounts.isOverdue(key, tick, BLOCKED)) {
        return;
      }
    }
  }

  private void rememberForRestore(Mount mount) {
    if (displaced.add(mount)) {
      saver.changed();
      waitsForSave = true;
    }
  }

  void detachLoops(HolderScan scan) {
    for (LoopDevice loop : scan.graph().loops()) {
      String what = "detach /dev/" + loop.name();
      // One that clears itself goes with its last user, and has nothing more to be told.
      if (!loop.autoclear()) {
        sealOrDetach(
            what,
            () -> actions.detach(loop),
            "detached /dev/" + loop.name() + " from " + Text.quote(loop.backingFile()));
      }
    }
  }

  /**
   * Takes a table that was read after the last change, or the mount points would be sealed twice.
   */
  void sealBarePoints(FileSystem fileSystem, MountTable own, boolean isGraceHeldOpen) {
    for (MountGraph.BarePoint bare : MountGraph.barePoints(fileSystem, own)) {
      // A hook that unmounts until nothing is mounted would never end, so it is left to finish.
      if (seals.merge(bare.point(), 1, Integer::sum) > SEALS_AGAINST_A_HOOK && isGraceHeldOpen) {
        continue;
      }
      sealOrDetach(
          "seal " + bare.point(),
          () -> actions.seal(bare, Seal.sourceFor(fileSystem)),
          "sealed " + bare.point() + ", which was already unmounted");
    }
  }

  private void sealOrDetach(String what, Supplier<Call<Boolean>> start, String done) {
    if (givenUp.contains(what)) {
      return;
    }
    sealsAndDetaches.add(what, start);
    afterSealOrDetach.put(
        what,
        call -> {
          if (call.value().orElse(false)) {
            log.info(done);
          } else if (call.problem().isPresent()
              && failures.merge(what, 1, Integer::sum) == FAILURES_WHEN_STUCK) {
            givenUp.add(what);
            log.warn("cannot " + what + ": " + call.problem().get());
          }
        });
  }

  /** Returns whether a call has just ended. */
  boolean advance(Tick tick) {
    Moment before = lastChange;
    waitsForSave = waitsForSave && !saver.isSettled(tick);
    if (!waitsForSave) {
      unmounts.advance(
          tick,
          (key, call) -> {
            ended(requireNonNull(tries.remove(key)), call);
            lastChange = tick.now();
          });
    }
    sealsAndDetaches.advance(
        tick,
        (what, call) -> {
          requireNonNull(afterSealOrDetach.remove(what)).accept(call);
          lastChange = tick.now();
        });
    return before.isBefore(lastChange);
  }

  private void ended(Try attempt, Call<Unmount.Result> call) {
    Attachment attachment = attempt.attachment();
    Unmount.Result result = call.value().orElse(Unmount.Result.NOT_THERE);
    if (!result.detached()) {
      boolean wasStuck = isStuck(attachment);
      misses.merge(
          attachment.key(), call.problem().isPresent() ? MISSES_PER_FAILURE : 1, Integer::sum);
      if (!wasStuck && isStuck(attachment)) {
        log.warn(
            "cannot unmount "
                + attachment.describe()
                + ": "
                + call.problem().orElse("its path does not lead to it"));
      }
      return;
    }
    misses.remove(attachment.key());
    log.info(
        (result.sealed() ? "unmounted and sealed " : "unmounted ")
            + attachment.describe()
            + (attempt.direct()
                ? ""
                : ", the " + attachment.mount().type() + " mount that rests on it")
            + (attempt.unmount().putBack()
                ? ", by way of " + attempt.unmount().mount().point() + ", which does not answer"
                : ""));
    result.problems().forEach(problem -> log.warn(attachment.describe() + ": " + problem));
  }

  /** Whether every call has ended, or has been waited for long enough. */
  boolean isSettled(Tick tick) {
    return !waitsForSave
        && unmounts.isSettled(tick, PATIENCE)
        && sealsAndDetaches.isSettled(tick, PATIENCE);
  }

  /** When a call last ended. A table from before then is out of date. */
  Moment lastChange() {
    return lastChange;
  }

  /** Whether it is locked or out of reach, so that only the end of its namespace can free it. */
  boolean isStuck(Attachment attachment) {
    return misses.getOrDefault(attachment.key(), 0) >= MISSES_WHEN_STUCK;
  }

  /** Drops the calls that have not started. */
  void stop() {
    unmounts.cancel();
    sealsAndDetaches.cancel();
  }
}
