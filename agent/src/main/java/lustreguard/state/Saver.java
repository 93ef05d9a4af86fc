package lustreguard.state;

import java.time.Duration;
import java.util.function.Function;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.Calls;
import org.jspecify.annotations.Nullable;

/** Keeps one file up to date: one write at a time, and always of the latest content. */
public final class Saver {
  /** How long a step waits for its write before it takes the disk for dead. */
  public static final Duration PATIENCE = Duration.ofMillis(500);

  private final Calls calls;
  private final Store store;
  private final String name;
  private final Function<Tick, Object> content;
  private @Nullable Call<Boolean> writing;
  private boolean changed;
  private boolean isDiskSilent;
  private @Nullable Moment heldBackSince;

  public Saver(Calls calls, Store store, String name, Function<Tick, Object> content) {
    this.calls = calls;
    this.store = store;
    this.name = name;
    this.content = content;
  }

  public void changed() {
    changed = true;
  }

  /** The disk is known not to answer, so the next write is not waited for. */
  public void stopWaiting() {
    isDiskSilent = true;
  }

  /** Nothing is written until {@link #resume}, since the content is not whole yet. */
  public void holdBack(Moment now) {
    heldBackSince = now;
  }

  public void resume() {
    heldBackSince = null;
  }

  public void advance(Tick tick) {
    isDiskSilent &= writing == null || !writing.isDone();
    if (changed && heldBackSince == null && (writing == null || writing.isDone())) {
      changed = false;
      Object snapshot = content.apply(tick);
      writing =
          calls.start(
              Calls.Lane.SIDE,
              () -> {
                store.write(name, snapshot);
                return true;
              });
    }
  }

  /** Whether every change is written, or the disk has been waited for long enough. */
  public boolean isSettled(Tick tick) {
    advance(tick);
    if (heldBackSince != null) {
      return !changed || isDiskSilent || tick.hasReached(heldBackSince.plus(PATIENCE));
    }
    return writing == null || isDiskSilent || writing.isSettled(tick, PATIENCE);
  }
}
