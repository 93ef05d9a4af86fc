package lustreguard.hooks;

import java.util.Map;
import java.util.function.Supplier;
import lustreguard.journal.Log;
import lustreguard.time.Deadline;

/** The site's own programs, run before and after a release. */
@FunctionalInterface
public interface SiteHooks {
  SiteHooks NONE = (phase, environment, deadline, log) -> {};

  /** Runs a phase's hooks, all at once. The deadline may draw nearer while they run. */
  void run(String phase, Map<String, String> environment, Supplier<Deadline> deadline, Log log);
}
