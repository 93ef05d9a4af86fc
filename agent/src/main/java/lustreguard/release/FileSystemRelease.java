package lustreguard.release;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import lustreguard.flush.Flush;
import lustreguard.flush.FlushActions;
import lustreguard.inventory.FileSystem;
import lustreguard.inventory.HolderScan;
import lustreguard.inventory.InventoryKeeper;
import lustreguard.jobs.Jobs;
import lustreguard.journal.Log;
import lustreguard.linux.Liveness;
import lustreguard.linux.MountTable;
import lustreguard.linux.Namespace;
import lustreguard.linux.OtherNamespaces;
import lustreguard.linux.ProcessId;
import lustreguard.node.Holder;
import lustreguard.node.Role;
import lustreguard.proof.LustreProof;
import lustreguard.proof.Presence;
import lustreguard.proof.Proof;
import lustreguard.proof.SuperblockProof;
import lustreguard.record.Abandoned;
import lustreguard.record.FileSystemReport;
import lustreguard.record.Outcome;
import lustreguard.record.Step;
import lustreguard.state.Progress;
import lustreguard.state.Saver;
import lustreguard.text.Text;
import lustreguard.time.Budget;
import lustreguard.time.Moment;
import lustreguard.time.NoticeTimes;
import lustreguard.time.Tick;
import org.jspecify.annotations.Nullable;

/** One file system's release: a state machine whose states are the {@link Phase}s. */
final class FileSystemRelease {
  private static final Duration LAST_FLUSH = Duration.ofMillis(500);

  // A first search that is only slow, as on a node that is short of CPU, is no cause for alarm.
  private static final Duration BEFORE_A_SEARCH_COUNTS_AS_STUCK = Duration.ofSeconds(10);

  private static final String UNFLUSHED = "the flush has not finished";

  /**
   * What a release gives each of its file systems.
   *
   * @param start when the release began, perhaps in an earlier process
   */
  record Dependencies(
      Actions actions,
      FlushActions flushActions,
      Jobs jobs,
      Budget budget,
      Saver saver,
      DisplacedMounts displaced,
      OpenFiles files,
      Moment start,
      Log log) {}

  private final Actions actions;
  private final Jobs jobs;
  private final Budget budget;
  private final Saver saver;
  private final OpenFiles files;
  private final Moment start;
  private final Log log;
  private final Proof proof;
  private final ProofReader proofReader;
  private final Flush flush;
  private final Victims victims;
  private final HolderScanner scanner;
  private final Unmounter unmounter;
  private final boolean terminatedBefore;
  private final List<Step> steps;
  private FileSystem fileSystem;
  private ReleaseConditions conditions = ReleaseConditions.NONE;
  private Phase phase;
  private Moment phaseBegan;
  private Moment stepBegan;
  private @Nullable Grace grace;
  private @Nullable ExitWatch exits;
  private @Nullable LastFlush lastFlush;
  private boolean isFlushed;
  private @Nullable RemainingHolders remaining;
  private @Nullable Outcome outcome;
  private List<String> reasons = List.of();
  private List<String> doubts;

  /**
   * Begins, or goes on where an earlier process left off.
   *
   * @param others the other namespaces' mounts, if they have just been read
   */
  FileSystemRelease(
      Dependencies given,
      FileSystem fileSystem,
      Progress.Part earlier,
      boolean resumed,
      Optional<OtherNamespaces> others,
      Moment now) {
    actions = given.actions();
    jobs = given.jobs();
    budget = given.budget();
    saver = given.saver();
    files = given.files();
    start = given.start();
    this.fileSystem = fileSystem;
    String label = fileSystem.label() + ": ";
    log = given.log().prefixed(() -> label);
    doubts = earlier.doubts();
    proof = fileSystem.isLustre() ? new LustreProof(doubts) : new SuperblockProof();
    flush = new Flush(given.flushActions(), proof, saver, earlier.abandoned(), log, now);
    proofReader = new ProofReader(actions, proof, flush, now);
    victims = new Victims(actions, jobs, budget, saver, earlier, log, now);
    scanner = new HolderScanner(actions, jobs, victims, others, log, now);
    unmounter = new Unmounter(actions, saver, given.displaced(), log, now);
    terminatedBefore = resumed && (!earlier.signalled().isEmpty() || !earlier.steps().isEmpty());
    steps = new ArrayList<>(earlier.steps());
    phase = earlier.isGone() ? Phase.DONE : Phase.WAIT;
    phaseBegan = now;
    stepBegan = now;
    if (earlier.isGone()) {
      outcome = earlier.outcome();
      reasons = earlier.reasons();
    }
  }

  /** A lazy unmount takes along what is mounted below, whose jobs may still be checkpointing. */
  void advance(Tick tick, ReleaseConditions current, BooleanSupplier thoseBelowAreInGrace) {
    conditions = current;
    Phase before;
    do {
      before = phase;
      observe(tick);
      switch (phase) {
        case WAIT -> enterIf(jobs.mayTerminateHolders(), Phase.SIGTERM, tick);
        case SIGTERM -> sendSigterm(tick);
        case GRACE -> awaitGrace(tick);
        case KILL -> awaitExits(tick);
        case FLUSH -> flush(tick, thoseBelowAreInGrace);
        case UNMOUNT -> unmountHere(tick);
        case UNMOUNT_ELSEWHERE -> unmountElsewhere(tick);
        case PROVE -> prove(tick);
        case DONE -> {}
      }
    } while (phase != before);
    observe(tick);
  }

  /** Takes in what has come back, and starts what has been asked for. */
  private void observe(Tick tick) {
    scanner.latest().ifPresent(look -> know(fileSystem.withOverlaysOf(look.scan().graph())));
    boolean signalled = victims.advance(tick);
    if (unmounter.advance(tick) || signalled) {
      proofReader.expectChange(tick.now());
    }
    if (phase == Phase.DONE) {
      return;
    }
    proofReader.advance(tick, fileSystem, phase.compareTo(Phase.UNMOUNT_ELSEWHERE) >= 0);
    if (fileSystem.isLustre()) {
      flush.advance(
          tick, fileSystem, scanner.latest().map(HolderScanner.Scan::scan), conditions.abandonBy());
    }
    if (!proof.doubts().equals(doubts)) {
      doubts = proof.doubts();
      saver.changed();
    }
  }

  private void sendSigterm(Tick tick) {
    Optional<HolderScanner.Scan> first = scanner.since(phaseBegan, fileSystem, false, tick);
    if (first.isPresent()) {
      grace =
          new Grace(
              actions,
              jobs,
              budget,
              saver,
              victims,
              scanner,
              first.get(),
              terminatedBefore,
              log,
              tick.now());
      enter(Phase.GRACE, tick);
    } else if (isTimeForABadVerdict(
        scanner.problem().isPresent()
            ? NoticeTimes.PROOF_PATIENCE
            : BEFORE_A_SEARCH_COUNTS_AS_STUCK,
        tick)) {
      conclude(
          Outcome.HELD,
          List.of(scanner.problem().orElse("the search for its holders does not answer")));
    }
  }

  private void awaitGrace(Tick tick) {
    if (!budget.graceHasBegun() && victims.asked().isEmpty()) {
      // So far only warnings have been waited for, and they are a step of their own.
      stepBegan = tick.now();
    }
    Optional<HolderScanner.Scan> last =
        requireNonNull(grace).advance(tick, fileSystem, conditions.isGraceHeldOpen());
    if (last.isEmpty()) {
      return;
    }
    endStep("ask", tick);
    List<Holder> rest =
        victims.due(last.get().running(Role::getsSigterm), tick.now()).stream()
            .filter(holder -> !victims.wasKilled(holder.id()))
            .toList();
    if (!rest.isEmpty()) {
      log.info("the grace period is over: killing " + Text.count(rest.size(), "holder"));
      victims.kill(rest);
    }
    List<ProcessId> dying = new ArrayList<>(last.get().exiting());
    rest.forEach(holder -> dying.add(holder.id()));
    // Their last writes must be in the cache before it is flushed. Other types have no flush.
    exits =
        new ExitWatch(
            actions, Liveness.GONE, fileSystem.isLustre() ? dying : List.of(), tick.now());
    enter(Phase.KILL, tick);
  }

  private void awaitExits(Tick tick) {
    if (victims.isSettled(tick)
        && (requireNonNull(exits).isOver(tick) || tick.hasReached(phaseBegan.plus(LAST_FLUSH)))) {
      proof.beginLastFlush();
      lastFlush = new LastFlush(flush, proofReader, scanner, victims, tick.now());
      enter(Phase.FLUSH, tick);
    }
  }

  private void flush(Tick tick, BooleanSupplier thoseBelowAreInGrace) {
    // Asked first, so that it runs beside the flush.
    boolean areFilesNamed = files.hasReadSince(phaseBegan, tick);
    if (!isFlushed && fileSystem.isLustre() && !proof.isGone() && !awaitFlush(tick)) {
      return;
    }
    isFlushed = true;
    if (thoseBelowAreInGrace.getAsBoolean()
        && (!jobs.isGraceOver(tick) || jobs.saves().isAnySaving())) {
      return;
    }
    // What was mounted is saved before anything is unmounted, for a successor and for restore.
    if (!isIdentitySaved(tick) || !areFilesNamed || jobs.needTheirCommands(tick)) {
      return;
    }
    endStep("kill", tick);
    proof.beginUnmount();
    HolderScan scan = scanner.latest().orElseThrow().scan();
    sealBarePoints(scan.graph().tables().own());
    if (!proof.isGone()) {
      unmounter.unmount(scan, Namespace::isOwn, fileSystem, tick);
    }
    enter(Phase.UNMOUNT, tick);
  }

  private boolean awaitFlush(Tick tick) {
    LastFlush last = requireNonNull(lastFlush);
    if (last.isOver(tick, fileSystem, conditions.abandonBy())) {
      if (last.wasLong(tick.now())) {
        addStep(Step.of("kill", start, stepBegan, phaseBegan));
        stepBegan = phaseBegan;
        endStep("flush", tick);
      }
      return true;
    }
    boolean aboutToDie =
        conditions
            .abandonBy()
            .filter(
                end ->
                    tick.hasReached(
                        end.minus(NoticeTimes.FLUSH_MARGIN)
                            .orLater(phaseBegan.plus(NoticeTimes.PROOF_PATIENCE.dividedBy(2)))))
            .isPresent();
    if (outcome == null && (aboutToDie || flush.hasStalled())) {
      List<String> why = new ArrayList<>(proof.reasons(target -> flush.isSilent(target, tick)));
      why.add(UNFLUSHED);
      conclude(Outcome.HELD, why);
    }
    return false;
  }

  /** A SIGTERM waits for a save, so if one has gone out there is no need to wait again. */
  private boolean isIdentitySaved(Tick tick) {
    return victims.hasSavedAndTerminated() || saver.isSettled(tick);
  }

  private void unmountHere(Tick tick) {
    if (unmounter.isSettled(tick)) {
      HolderScan scan = scanner.latest().orElseThrow().scan();
      if (!proof.isGone()) {
        unmounter.unmount(scan, namespace -> !namespace.isOwn(), fileSystem, tick);
        unmounter.detachLoops(scan);
      }
      enter(Phase.UNMOUNT_ELSEWHERE, tick);
    }
  }

  private void unmountElsewhere(Tick tick) {
    if (unmounter.isSettled(tick)) {
      endStep("unmount", tick);
      remaining =
          new RemainingHolders(
              actions,
              jobs,
              budget,
              start,
              victims,
              unmounter,
              proof,
              log,
              scanner.firstEnded(),
              tick.now());
      enter(Phase.PROVE, tick);
    }
  }

  private void prove(Tick tick) {
    RemainingHolders rounds = requireNonNull(remaining);
    if (proof.isGone()) {
      // The record names every victim, so the last signals' results are waited for.
      if (victims.isSettled(tick)) {
        finish(tick);
      }
      return;
    }
    rounds.advance(tick, conditions.maySweep());
    rounds.sweepStep().ifPresent(this::addStep);
    Optional<HolderScanner.Scan> look = scanner.since(rounds.nextLook(), fileSystem, true, tick);
    if (look.isPresent() && look.get().scan().ended()) {
      proof.saw(new Presence(false, List.of(), false), tick.now());
      prove(tick);
      return;
    }
    if (look.isPresent()) {
      pursue(rounds, look.get(), tick);
    }
    if (isTimeForABadVerdict(NoticeTimes.PROOF_PATIENCE, tick)
        && (look.isPresent() || outcome == null)) {
      concludeBadly(rounds, tick);
    }
  }

  private void pursue(RemainingHolders rounds, HolderScanner.Scan look, Tick tick) {
    if (unmounter.isSettled(tick) && !look.begun().isBefore(unmounter.lastChange())) {
      sealBarePoints(look.scan().graph().tables().own());
    }
    rounds.round(look, fileSystem, causesElsewhere(look, tick), tick);
    flush.dropLocksAgain(tick);
    tick.wakeAt(rounds.nextLook());
  }

  private List<String> causesElsewhere(HolderScanner.Scan look, Tick tick) {
    List<String> causes = new ArrayList<>();
    if (!proofReader.hasPresenceSince(look.begun().minus(LAST_FLUSH))) {
      causes.add(
          "whether it is gone cannot be read: "
              + proofReader.problem().orElse("no answer in time"));
    }
    if (fileSystem.unprovable()) {
      causes.add("its end would not show");
    }
    if (fileSystem.spared().unidentified() > 0) {
      causes.add("its clients cannot be told from those of a mount that is not guarded");
    }
    if (flush.isUnfinished(tick)) {
      causes.add(UNFLUSHED);
    }
    return causes;
  }

  /** Soon enough to be reported before the VM goes, but not while a healthy teardown runs. */
  private boolean isTimeForABadVerdict(Duration patience, Tick tick) {
    boolean aboutToDie =
        budget
            .deadline()
            .filter(end -> tick.hasReached(end.minus(NoticeTimes.REPORTING_HURRIES)))
            .isPresent();
    return tick.hasReached(
        phaseBegan.plus(aboutToDie ? NoticeTimes.PROOF_PATIENCE.dividedBy(2) : patience));
  }

  private void concludeBadly(RemainingHolders rounds, Tick tick) {
    // First, because a server that does not answer is why the holders cannot exit.
    List<String> why = new ArrayList<>(proof.reasons(target -> flush.isSilent(target, tick)));
    why.addAll(rounds.obstacles());
    if (rounds.obstacles().isEmpty()) {
      Optional<String> unread =
          scanner
              .latest()
              .flatMap(look -> look.neverRead().stream().findFirst())
              .map(pid -> "pid " + pid + " cannot be read yet, and may hold it");
      why.add(
          scanner.problem().or(() -> unread).orElse("something that /proc does not show holds it"));
    }
    conclude(proof.outcome(), why);
  }

  private void finish(Tick tick) {
    endStep("prove", tick);
    // The next mount may get the same names, and must not inherit what was wanted of this one.
    flush.stop(tick);
    log.info((proof.outcome() == Outcome.RELEASED ? "proved: " : "") + proof.outcome().meaning());
    conclude(proof.outcome(), proof.reasons(target -> false));
    enter(Phase.DONE, tick);
  }

  private void conclude(Outcome reached, List<String> why) {
    assert !reached.isGone() || proof.isGone() : "gone without a proof";
    if (reached != outcome || !why.equals(reasons)) {
      outcome = reached;
      reasons = List.copyOf(why);
      saver.changed();
    }
  }

  private void enterIf(boolean ready, Phase next, Tick tick) {
    if (ready) {
      stepBegan = tick.now();
      enter(next, tick);
    }
  }

  private void enter(Phase next, Tick tick) {
    assert next.compareTo(phase) > 0 : "from " + phase + " to " + next;
    phase = next;
    phaseBegan = tick.now();
  }

  private void endStep(String name, Tick tick) {
    addStep(Step.of(name, start, stepBegan, tick.now()));
    stepBegan = tick.now();
  }

  /** A resumed release keeps the time that each step first took. */
  private void addStep(Step step) {
    if (steps.stream().noneMatch(earlier -> earlier.name().equals(step.name()))) {
      steps.add(step);
    }
  }

  /** Takes in a later inventory, which may know of more mounts, or of a seal that has gone. */
  void update(Optional<FileSystem> current, InventoryKeeper.Taken taken, Tick tick) {
    if (phase != Phase.DONE) {
      current.ifPresent(later -> know(later.withMountsOf(fileSystem)));
    } else if (unmounter.isSettled(tick) && !taken.begun().isBefore(unmounter.lastChange())) {
      sealBarePoints(taken.inventory().tables().own());
    }
  }

  private void sealBarePoints(MountTable own) {
    unmounter.sealBarePoints(fileSystem, own, conditions.isGraceHeldOpen());
  }

  private void know(FileSystem latest) {
    if (!latest.equals(fileSystem)) {
      fileSystem = latest;
      saver.changed();
    }
  }

  /** Starts nothing more. Returns whether the calls that it had started have ended. */
  boolean stop(Tick tick) {
    unmounter.stop();
    unmounter.advance(tick);
    victims.collect();
    return flush.stop(tick) && unmounter.isSettled(tick);
  }

  FileSystem fileSystem() {
    return fileSystem;
  }

  Phase phase() {
    return phase;
  }

  boolean hasLookedForHolders() {
    return phase.compareTo(Phase.GRACE) > 0 || (grace != null && grace.hasSeenEveryJob());
  }

  Moment phaseBegan() {
    return phaseBegan;
  }

  Optional<Outcome> outcome() {
    return Optional.ofNullable(outcome);
  }

  long abandonedBytes() {
    return Abandoned.total(flush.abandoned());
  }

  FileSystemReport report() {
    return new FileSystemReport(
        fileSystem.source(),
        fileSystem.type(),
        fileSystem.mountPoints(),
        outcome,
        reasons,
        List.copyOf(steps),
        victims.all(),
        flush.abandoned());
  }

  Progress.Part progress() {
    return Progress.Part.of(report(), fileSystem.saved(), doubts, victims.asked());
  }
}
