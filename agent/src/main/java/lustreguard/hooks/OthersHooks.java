package lustreguard.hooks;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import lustreguard.journal.Log;
import lustreguard.linux.Subprocess;
import lustreguard.text.Text;
import lustreguard.time.Deadline;
import lustreguard.work.Task;
import lustreguard.work.Workers;

/** Other projects' hook content, running beside the release. */
public final class OthersHooks {
  private final List<Task<Integer>> running = new ArrayList<>();
  private final Deadline deadline;
  private final Log log;

  public OthersHooks(HookScript script, Workers workers, Deadline deadline, Log log) {
    this.deadline = deadline;
    this.log = log;
    try {
      for (List<String> command : script.othersCommands()) {
        running.add(
            workers.start(
                () ->
                    Subprocess.run(
                        command,
                        Map.of(HookScript.NESTED, "1"),
                        deadline::hasPassed,
                        line -> log.info("another project's hook says: " + line))));
      }
    } catch (IOException e) {
      log.warn("cannot read the other projects' hooks: " + Text.reason(e));
    }
  }

  public void await() {
    for (Task<Integer> hook : running) {
      try {
        // A moment longer, in which it is killed.
        int status = hook.get(deadline.plus(Duration.ofSeconds(1)));
        if (status != 0) {
          log.warn("another project's hook exited " + status);
        }
      } catch (IOException e) {
        log.warn("another project's hook failed: " + Text.reason(e));
      }
    }
  }
}
