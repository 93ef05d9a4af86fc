package lustreguard.simulation;

import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import lustreguard.state.Store;

/** The state directory: healthy, full, or on a server that dies. */
public final class ModelStore implements Store {
  /** How the disk is. */
  public enum Health {
    WELL,
    FULL,
    DEAD
  }

  private final Map<String, Object> files = new HashMap<>();
  private final Set<Object> delayed = Collections.newSetFromMap(new IdentityHashMap<>());
  public Health health = Health.WELL;

  /** Whether each write takes a fifth of a second. */
  public boolean isSlow;

  /** Whether another process is releasing. */
  public boolean isLockedElsewhere;

  /** Whether the agent has the lock. */
  public boolean isLocked;

  private void reach() {
    if (health == Health.DEAD) {
      throw VirtualLoop.Blocked.forEver();
    }
  }

  @Override
  public <T> Optional<T> read(String name, Class<T> type) {
    reach();
    return Optional.ofNullable(files.get(name)).map(type::cast);
  }

  @Override
  public void write(String name, Object content) {
    reach();
    if (isSlow && delayed.add(content)) {
      throw new VirtualLoop.Blocked(() -> true);
    }
    if (health == Health.WELL) {
      files.put(name, content);
    }
  }

  @Override
  public boolean tryLock() {
    isLocked = !isLockedElsewhere;
    return isLocked;
  }

  @Override
  public void unlock() {
    isLocked = false;
  }

  public void forget(String name) {
    files.remove(name);
  }

  boolean has(String name) {
    return files.containsKey(name);
  }
}
