package lustreguard.tuning;

import java.util.Map;
import lustreguard.lustre.Parameter;
import lustreguard.lustre.Target;

/**
 * Some of one target's parameters, as sysfs had them.
 *
 * @param values without those that could not be read
 * @param isGone its directory is known not to exist
 */
record Reading(Map<Parameter, String> values, long pageBytes, boolean isGone) {
  /** What Lustre's client_adjust_max_dirty raises the dirty limit to, with that window. */
  long windowMebibytes(String rpcsInFlight) {
    long pages = Parameter.number(values.getOrDefault(Parameter.PAGES_PER_RPC, ""));
    long rpcBytes = pages > 0 ? pages * pageBytes : Target.USUAL_RPC_BYTES;
    return (Parameter.number(rpcsInFlight) * rpcBytes + (1 << 20) - 1) >> 20;
  }

  String window() {
    return values.getOrDefault(Parameter.RPCS_IN_FLIGHT, "");
  }
}
