package lustreguard.tuning;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import lustreguard.lustre.Parameter;
import lustreguard.state.Tuned;
import org.jspecify.annotations.Nullable;

/** The site's own value of each parameter that has been changed, and what to write next. */
final class Originals {
  private final Map<Tunable, Tuned.Change> changes = new LinkedHashMap<>();
  private final Runnable changed;

  /** The listener hears of whatever must be saved. */
  Originals(Tuned saved, Runnable changed) {
    this.changed = changed;
    for (Tuned.Change change : saved.changes()) {
      Arrays.stream(Parameter.values())
          .filter(parameter -> parameter.name().equals(change.parameter()))
          .forEach(parameter -> changes.put(new Tunable(change.target(), parameter), change));
    }
  }

  /** The writes, in order, that take the group from the reading to what is wanted. */
  Map<Tunable, String> plan(
      Group group, Reading reading, Function<Tunable, Optional<String>> wanted) {
    Map<Tunable, String> writes = new LinkedHashMap<>();
    Tunable window = new Tunable(group.target(), Parameter.RPCS_IN_FLIGHT);
    for (Tunable tunable : group.tunables()) {
      String current = reading.values().get(tunable.parameter());
      if (reading.isGone()) {
        forget(tunable);
      } else if (current != null && !(tunable.equals(window) && cachesNothing(reading))) {
        String original = originalOf(tunable, current, reading);
        String value =
            wanted.apply(tunable).map(l -> Limits.stricter(original, l)).orElse(original);
        boolean willBeRaised =
            tunable.parameter() == Parameter.MAX_DIRTY_MB
                && reading.windowMebibytes(writes.getOrDefault(window, "0"))
                    > Math.max(0, Parameter.number(value));
        if (!value.equals(current) || willBeRaised) {
          writes.put(tunable, value);
          note(tunable, original, value, current);
        } else if (value.equals(original)) {
          forget(tunable);
        } else if (!value.equals(requireNonNull(changes.get(tunable)).value())) {
          note(tunable, original, value, null);
        }
      }
    }
    return writes;
  }

  /** A new window would replace the site's limit of 0 with Lustre's default. */
  private static boolean cachesNothing(Reading reading) {
    return "0".equals(reading.values().get(Parameter.MAX_DIRTY_MB));
  }

  /** A value that is neither the agent's nor Lustre's is an administrator's, or a new mount's. */
  private String originalOf(Tunable tunable, String current, Reading reading) {
    Tuned.Change change = changes.get(tunable);
    if (change == null) {
      return current;
    }
    boolean wasRaisedByLustre =
        tunable.parameter() == Parameter.MAX_DIRTY_MB
            && Parameter.number(current) == reading.windowMebibytes(reading.window());
    return current.equals(change.value()) || current.equals(change.previous()) || wasRaisedByLustre
        ? change.original()
        : current;
  }

  /** The planned write has been made. */
  void written(Tunable tunable) {
    Tuned.Change change = requireNonNull(changes.get(tunable));
    if (change.value().equals(change.original())) {
      forget(tunable);
    } else {
      note(tunable, change.original(), change.value(), null);
    }
  }

  private void note(Tunable tunable, String original, String value, @Nullable String previous) {
    Tuned.Change change =
        new Tuned.Change(tunable.target(), tunable.parameter().name(), original, value, previous);
    if (!change.equals(changes.put(tunable, change))) {
      changed.run();
    }
  }

  private void forget(Tunable tunable) {
    if (changes.remove(tunable) != null) {
      changed.run();
    }
  }

  Set<Tunable> tunables() {
    return changes.keySet();
  }

  Tuned saved() {
    return new Tuned(List.copyOf(changes.values()));
  }
}
