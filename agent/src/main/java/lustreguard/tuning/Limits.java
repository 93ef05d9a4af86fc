package lustreguard.tuning;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import lustreguard.lustre.Parameter;

/**
 * What one part of the agent wants of {@link Tuning}. A number is an upper limit, so the site's own
 * value or another part's stands if it is lower.
 */
public final class Limits {
  private final Map<Tunable, String> values = new HashMap<>();
  private final BiConsumer<Limits, Tunable> changed;

  Limits(BiConsumer<Limits, Tunable> changed) {
    this.changed = changed;
  }

  public void set(Tunable tunable, String value) {
    if (!value.equals(values.put(tunable, value))) {
      changed.accept(this, tunable);
    }
  }

  public void remove(Tunable tunable) {
    if (values.remove(tunable) != null) {
      changed.accept(this, tunable);
    }
  }

  public void replaceAll(Map<Tunable, String> wanted) {
    for (Tunable tunable : List.copyOf(values.keySet())) {
      if (!wanted.containsKey(tunable)) {
        remove(tunable);
      }
    }
    wanted.forEach(this::set);
  }

  public void clear() {
    replaceAll(Map.of());
  }

  public Optional<String> get(Tunable tunable) {
    return Optional.ofNullable(values.get(tunable));
  }

  Map<Tunable, String> values() {
    return values;
  }

  /** A word is no limit, so it simply replaces the other. */
  static String stricter(String other, String limit) {
    long number = Parameter.number(limit);
    return number < 0 || Parameter.number(other) > number ? limit : other;
  }
}
