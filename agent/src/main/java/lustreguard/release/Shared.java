package lustreguard.release;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import lustreguard.journal.Log;
import lustreguard.linux.ProcessId;
import lustreguard.record.Closure;
import lustreguard.state.SavedFileSystem;
import lustreguard.state.Saver;
import lustreguard.time.Budget;
import lustreguard.time.Moment;
import lustreguard.time.Tick;

/** What the file systems of one release have in common. */
final class Shared {
  final Actions actions;
  final Budget budget;
  final Saver saver;
  final Log log;
  final Moment start;

  /** So that a holder of two file systems is asked once. */
  final Set<ProcessId> asked = new HashSet<>();

  /** Other file systems' mounts that an unmount may take along, by mount point. */
  final Map<String, SavedFileSystem> displaced = new LinkedHashMap<>();

  /** Empty until the scheduler has been told. */
  Optional<Closure> closure = Optional.empty();

  /** The deadline against which unwritten data may be given up, if there is one. */
  Optional<Moment> abandonBy = Optional.empty();

  boolean hooksAreRunning;
  boolean maySweep;

  Shared(Actions actions, Budget budget, Saver saver, Log log, Moment start) {
    this.actions = actions;
    this.budget = budget;
    this.saver = saver;
    this.log = log;
    this.start = start;
  }

  boolean isGraceOver(Tick tick) {
    return tick.hasReached(budget.graceEnd(tick.now()));
  }
}
