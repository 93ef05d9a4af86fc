package lustreguard.state;

import java.util.Map;
import java.util.Optional;

/** Small files that outlive the agent, but not the boot. Any call may block on a dead disk. */
public interface Store {
  Store NONE =
      new Store() {
        @Override
        public <T> Optional<T> read(String name, Class<T> type) {
          return Optional.empty();
        }

        @Override
        public void write(String name, Object content) {}
      };

  /** Empty if the file is absent, cleared, damaged or from another boot. */
  <T> Optional<T> read(String name, Class<T> type);

  /** A failure costs a warning, and never stops a release. */
  void write(String name, Object content);

  default void clear(String name) {
    write(name, Map.of());
  }

  /** False only while another process is known to be releasing. */
  default boolean tryLock() {
    return true;
  }

  default void unlock() {}

  /** For a command that only looks. */
  default Store readOnly() {
    Store source = this;
    return new Store() {
      @Override
      public <T> Optional<T> read(String name, Class<T> type) {
        return source.read(name, type);
      }

      @Override
      public void write(String name, Object content) {}
    };
  }
}
