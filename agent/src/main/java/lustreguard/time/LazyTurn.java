package lustreguard.time;

import java.util.Optional;
import java.util.function.Consumer;

/**
 * A costly part of a turn, which runs only when it has news or a moment that it asked for comes.
 */
public final class LazyTurn {
  private boolean hasNews = true;
  private Optional<Moment> alarm = Optional.empty();

  public void wake() {
    hasNews = true;
  }

  public void run(Tick tick, Consumer<Tick> part) {
    if (hasNews || (alarm.isPresent() && tick.hasReached(alarm.get()))) {
      hasNews = false;
      Tick own = tick.withoutAlarm();
      part.accept(own);
      alarm = own.alarm();
      alarm.ifPresent(tick::wakeAt);
    }
  }
}
