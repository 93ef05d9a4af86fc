package lustreguard.shield;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import lustreguard.kernel.Kernel;
import lustreguard.lustre.Parameter;
import lustreguard.state.Store;
import lustreguard.state.Tuned;

/** Has Lustre itself give back locks of a certain age, and undoes that. It runs on a worker. */
record LockAgeing(Kernel kernel, Store store) {
  /** Tunes those targets, and puts every other back. Returns how many parameters it changed. */
  int apply(List<String> targets, Duration age) throws IOException {
    List<Tuned.Change> before =
        store.read(Tuned.FILE, Tuned.class).map(Tuned::changes).orElse(List.of());
    Map<String, Tuned.Change> known = new LinkedHashMap<>();
    before.forEach(change -> known.put(change.target() + change.parameter(), change));
    List<Tuned.Change> wanted = new ArrayList<>();
    for (String target : targets) {
      for (Map.Entry<Parameter, String> value : valuesFor(age).entrySet()) {
        Optional<Tuned.Change> earlier =
            Optional.ofNullable(known.get(target + value.getKey().name()));
        earlier
            .map(Tuned.Change::original)
            .or(() -> kernel.read(target, value.getKey()))
            .filter(original -> isLaxer(original, value.getValue()))
            .map(
                original ->
                    new Tuned.Change(target, value.getKey().name(), original, value.getValue()))
            .ifPresent(wanted::add);
      }
    }
    return Set.copyOf(wanted).equals(Set.copyOf(before)) ? 0 : change(before, wanted);
  }

  private int change(List<Tuned.Change> before, List<Tuned.Change> wanted) throws IOException {
    int changed = 0;
    for (Tuned.Change change : before) {
      Parameter parameter = Parameter.valueOf(change.parameter());
      // What an administrator has set since then stays.
      if (kernel.read(change.target(), parameter).equals(Optional.of(change.value()))) {
        kernel.write(change.target(), parameter, change.original());
        changed++;
      }
    }
    // Saved first, so that a successor can put it back.
    store.write(Tuned.FILE, new Tuned(wanted));
    for (Tuned.Change change : wanted) {
      kernel.write(change.target(), Parameter.valueOf(change.parameter()), change.value());
      changed++;
    }
    return changed;
  }

  private static Map<Parameter, String> valuesFor(Duration age) {
    return new EnumMap<>(
        Map.of(
            Parameter.LOCK_AGE, Long.toString(age.toMillis()),
            Parameter.LOCK_SCAN_PERIOD, "1",
            Parameter.LOCK_POLICY, "LRU"));
  }

  private static boolean isLaxer(String original, String value) {
    long number = Parameter.number(Optional.of(value));
    return number < 0 ? !original.equals(value) : Parameter.number(Optional.of(original)) > number;
  }
}
