package lustreguard.cyclecloud;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import lustreguard.journal.Log;
import lustreguard.linux.Subprocess;
import lustreguard.text.Text;
import lustreguard.time.Backoff;
import lustreguard.time.Deadline;
import lustreguard.work.Workers;

/** Other projects' part of the hook that jetpack is running, beside the release. */
public final class OtherProjectsHooks {
  // In which those that this process started are killed.
  private static final Duration OVERTIME = Duration.ofSeconds(1);

  private final CountDownLatch running;
  private final Deadline deadline;
  private boolean exist;

  /** Follows those that the {@link HookRelay} has started, and starts any that it has not. */
  public OtherProjectsHooks(HookScript script, Workers workers, Deadline deadline, Log log) {
    this.deadline = deadline;
    List<Callable<String>> statuses = new ArrayList<>();
    if (System.getenv(HookRelay.PIPED) != null) {
      statuses.add(() -> new String(System.in.readAllBytes(), UTF_8).strip());
    }
    try {
      exist = script.hasOthers();
      for (List<String> command : script.leftToTheCommand()) {
        statuses.add(
            () ->
                Integer.toString(
                    Subprocess.run(
                        command,
                        Map.of(HookRelay.NESTED, "1"),
                        deadline::hasPassed,
                        line -> log.info("another project's hook says: " + line))));
      }
    } catch (IOException e) {
      log.warn("cannot read the other projects' hooks: " + Text.reason(e));
    }
    running = new CountDownLatch(statuses.size());
    statuses.forEach(status -> workers.execute(() -> follow(status, log)));
  }

  private void follow(Callable<String> hook, Log log) {
    try {
      String status = hook.call();
      if (!status.matches("0?")) {
        log.warn("another project's hook exited " + status);
      }
    } catch (Exception e) {
      log.warn("another project's hook failed: " + Text.reason(e));
    } finally {
      running.countDown();
    }
  }

  /** Whether there are any, even if they have ended. */
  public boolean exist() {
    return exist || areRunning();
  }

  public boolean areRunning() {
    return running.getCount() > 0;
  }

  public void await() {
    Backoff.until(() -> !areRunning(), deadline.plus(OVERTIME));
  }
}
