package lustreguard.tuning;

import java.util.List;
import lustreguard.lustre.Parameter;

/**
 * The parameters of one target that are read and written together. {@code active} is a group of its
 * own, since a write to it waits for the server.
 */
record Group(String target, boolean isActivation) {
  // In the order of writing, since a new window can raise the dirty limit.
  private static final List<Parameter> PROMPT =
      List.of(
          Parameter.RPCS_IN_FLIGHT,
          Parameter.MAX_DIRTY_MB,
          Parameter.LOCK_AGE,
          Parameter.LOCK_SCAN_PERIOD,
          Parameter.LOCK_POLICY,
          Parameter.STATAHEAD_TIMEOUT);

  static Group of(Tunable tunable) {
    return new Group(tunable.target(), tunable.parameter() == Parameter.ACTIVE);
  }

  List<Tunable> tunables() {
    return (isActivation ? List.of(Parameter.ACTIVE) : PROMPT)
        .stream().map(parameter -> new Tunable(target, parameter)).toList();
  }
}
