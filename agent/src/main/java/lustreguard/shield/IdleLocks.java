package lustreguard.shield;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import lustreguard.inventory.FileSystem;
import lustreguard.journal.Log;
import lustreguard.text.Text;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import org.jspecify.annotations.Nullable;

/** Gives back one file system's locks once nothing has used it for a while. */
final class IdleLocks {
  static final Duration IDLE_FOR = Duration.ofSeconds(30);
  private static final Duration INTERVAL = Duration.ofSeconds(10);
  // So that a search of a crowded node takes no more than this share of a core.
  private static final int REST_PER_LOOK = 200;
  private static final Duration LONGEST_REST = Duration.ofSeconds(60);
  // Each that is stuck on a dead server keeps a worker.
  private static final int AT_ONCE = 4;

  private final ShieldActions actions;
  private final Log log;
  private final Routine<ShieldActions.Use> looks;
  private final Deque<String> waiting = new ArrayDeque<>();
  private final Map<String, Call<Boolean>> drops = new HashMap<>();
  private @Nullable Moment idleSince;
  private boolean hasSaidSo;

  IdleLocks(ShieldActions actions, Log log, Moment now) {
    this.actions = actions;
    this.log = log;
    looks = new Routine<>(now);
  }

  void advance(Tick tick, FileSystem fileSystem) {
    Call<ShieldActions.Use> look = looks.take().orElse(null);
    if (look != null) {
      judge(look, fileSystem, tick.now());
    }
    if (!drops.isEmpty()) {
      drops.values().removeIf(Call::isDone);
    }
    while (!waiting.isEmpty() && drops.size() < AT_ONCE) {
      drops.computeIfAbsent(waiting.remove(), actions::dropLocks);
    }
    looks.ask(tick, () -> actions.readUse(fileSystem));
  }

  private void judge(Call<ShieldActions.Use> look, FileSystem fileSystem, Moment now) {
    ShieldActions.Use use = look.value().orElse(new ShieldActions.Use(List.of(), true));
    waiting.clear();
    if (use.isInUse() || use.locked().isEmpty()) {
      idleSince = null;
      hasSaidSo &= !use.isInUse();
      Duration rest = now.since(look.started()).multipliedBy(REST_PER_LOOK);
      Moment rested = now.plus(rest).orEarlier(now.plus(LONGEST_REST));
      looks.repeatAt(now.plus(INTERVAL).orLater(use.isInUse() ? rested : now), false, INTERVAL);
      return;
    }
    idleSince = requireNonNullElse(idleSince, look.started());
    Moment due = idleSince.plus(IDLE_FOR);
    if (look.started().isBefore(due)) {
      looks.repeatAt(look.started().plus(INTERVAL).orEarlier(due), true, INTERVAL);
      return;
    }
    if (!hasSaidSo) {
      hasSaidSo = true;
      log.info(
          fileSystem.label()
              + " has had no holder and no job for "
              + Text.duration(IDLE_FOR)
              + ": giving back its locks");
    }
    waiting.addAll(use.locked());
    idleSince = null;
    looks.repeatAt(now.plus(INTERVAL), false, INTERVAL);
  }
}
