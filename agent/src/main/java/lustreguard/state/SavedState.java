package lustreguard.state;

import java.util.List;
import java.util.Optional;

/** All that an earlier process of this boot left behind. */
public record SavedState(
    List<SavedFileSystem> guarded,
    Optional<Progress> progress,
    HandledEvents handled,
    Tuned tuned,
    Evicting evicting) {
  public static final SavedState NONE =
      new SavedState(List.of(), Optional.empty(), HandledEvents.EMPTY, Tuned.NONE, Evicting.NONE);

  public static SavedState load(Store store) {
    return new SavedState(
        store.read(Guarded.FILE, Guarded.class).map(Guarded::fileSystems).orElse(List.of()),
        Progress.load(store),
        store.read(HandledEvents.FILE, HandledEvents.class).orElse(HandledEvents.EMPTY),
        store.read(Tuned.FILE, Tuned.class).orElse(Tuned.NONE),
        store.read(Evicting.FILE, Evicting.class).orElse(Evicting.NONE));
  }
}
