package lustreguard.tuning;

import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import lustreguard.linux.Host;
import lustreguard.lustre.Parameter;
import lustreguard.node.Kernel;

/** What {@link Tuning} has workers do. */
record TuningActions(Kernel kernel) {
  Reading read(String target, List<Parameter> parameters) {
    Map<Parameter, String> values = new EnumMap<>(Parameter.class);
    for (Parameter parameter : parameters) {
      kernel
          .read(target, parameter)
          .filter(value -> !value.isEmpty())
          .ifPresent(value -> values.put(parameter, value));
    }
    return new Reading(
        values, Host.pageBytes(), values.size() < parameters.size() && kernel.isLustreGone(target));
  }

  /** One that fails keeps back no other. */
  boolean write(Map<Tunable, String> values) throws IOException {
    IOException failure = null;
    for (Map.Entry<Tunable, String> value : values.entrySet()) {
      try {
        kernel.write(value.getKey().target(), value.getKey().parameter(), value.getValue());
      } catch (IOException e) {
        failure = kernel.isLustreGone(value.getKey().target()) ? failure : e;
      }
    }
    if (failure != null) {
      throw failure;
    }
    return true;
  }
}
