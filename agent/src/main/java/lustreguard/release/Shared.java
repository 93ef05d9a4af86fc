package lustreguard.release;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import lustreguard.flush.FlushActions;
import lustreguard.jobs.Jobs;
import lustreguard.jobs.SaveWatch;
import lustreguard.jobs.SignalledProcesses;
import lustreguard.journal.Log;
import lustreguard.state.SavedFileSystem;
import lustreguard.state.Saver;
import lustreguard.time.Budget;
import lustreguard.time.Moment;

/** What the file systems of one release have in common. */
final class Shared {
  final Actions actions;
  final FlushActions flushActions;
  final Budget budget;
  final Saver saver;
  final Log log;
  final Moment start;
  final Jobs jobs;
  final SignalledProcesses signalled;
  final SaveWatch saves;
  final OpenFiles files;

  /** Other file systems' mounts that an unmount may take along, by mount point. */
  final Map<String, SavedFileSystem> displaced = new LinkedHashMap<>();

  /** Hooks or jobs are at work. They may want a file system that they do not hold now. */
  boolean isGraceHeldOpen;

  /** The deadline against which unwritten data may be given up, if there is one. */
  Optional<Moment> abandonBy = Optional.empty();

  boolean maySweep;

  Shared(
      Actions actions,
      FlushActions flushActions,
      Budget budget,
      Saver saver,
      Log log,
      Moment start,
      Jobs jobs,
      OpenFiles files) {
    this.actions = actions;
    this.flushActions = flushActions;
    this.budget = budget;
    this.saver = saver;
    this.log = log;
    this.start = start;
    this.jobs = jobs;
    signalled = jobs.signalled();
    saves = jobs.saves();
    this.files = files;
  }
}
