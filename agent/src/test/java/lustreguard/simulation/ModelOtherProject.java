package lustreguard.simulation;

import java.time.Duration;
import java.util.SplittableRandom;
import lustreguard.eviction.Evictions;

/** Another project's jetpack hook, which needs the file system. It may come late, or never end. */
final class ModelOtherProject {
  private final VirtualLoop loop;
  private final History history;
  private final boolean exists;
  private final Duration lasts;
  private int pollsToGo;
  private boolean hasBegun;
  private boolean hasEnded;

  ModelOtherProject(
      VirtualLoop loop, SplittableRandom random, History history, boolean underJetpack) {
    this.loop = loop;
    this.history = history;
    exists = underJetpack && random.nextBoolean();
    lasts = random.nextInt(4) == 0 ? Duration.ofHours(1) : Duration.ofMillis(random.nextInt(5000));
    pollsToGo = exists ? random.nextInt(6) : 0;
  }

  boolean exists() {
    return exists;
  }

  boolean hasWorkToDo() {
    return exists && !hasEnded;
  }

  /** jetpack polls more slowly than the agent. */
  boolean isDue() {
    return pollsToGo-- <= 0;
  }

  /** It runs once, and tells only the agent that is there at its start. */
  void run(Evictions agent) {
    if (exists && !hasBegun) {
      hasBegun = true;
      history.note(() -> "another project's hook runs, for " + lasts);
      loop.tell(agent::otherHooksBegan);
      loop.after(
          lasts,
          () -> {
            hasEnded = true;
            loop.tell(agent::otherHooksEnded);
          });
    }
  }
}
