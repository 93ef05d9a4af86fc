package lustreguard.simulation;

/** The ways of the agent that few runs take, each known by the line that it logs. */
enum RareBranch {
  RESUMED("resuming the release that began"),
  SWEEP("still held with no holder in sight"),
  GRACE_OVER("the grace period is over"),
  KILLED_BESIDE_A_SAVE("whose time is over, while others go on"),
  WAITED_FOR_A_SAVE("the mount stays for those that are still saving"),
  SIGKILL_REFUSED("cannot send SIGKILL"),
  SIGTERM_REFUSED("cannot send SIGTERM"),
  UNMOUNT_STUCK("cannot unmount"),
  UNMOUNT_BY_WAY_OF_A_DEAD_PARENT(", which does not answer"),
  UNMOUNT_OF_AN_OVERLAY("mount that rests on it"),
  SEALED_AFTER_ANOTHERS_UNMOUNT(", which was already unmounted"),
  SCAN_FAILED("the release met an error"),
  RPC_WINDOW_SHORTENED("shortening the queues of RPCs"),
  GAVE_UP_DATA("gave up"),
  IDLE_LOCKS_DROPPED("has had no holder and no job"),
  OUTCOME_HELD("outcome held"),
  OUTCOME_UNCONFIRMED("outcome unconfirmed"),
  OUTCOME_LOCKS_DROPPED("outcome locks-dropped"),
  SCHEDULER_SILENT("could not tell the scheduler"),
  PAUSE_REFUSED("cannot pause a process"),
  OTHER_PROJECTS_HOOKS("other projects have jetpack hooks to run"),
  EVENT_WITHDRAWN("is no longer listed, and this VM is still here"),
  EVENT_NAMES_OTHER_VMS("the event names other VMs too"),
  WAITED_FOR_JOBS("waiting for the jobs and the after hooks"),
  WAITED_FOR_JETPACK("waiting for jetpack's hook"),
  RECORD_REFUSED("could not report to"),
  ACKNOWLEDGEMENT_REFUSED("cannot acknowledge");

  final String line;

  RareBranch(String line) {
    this.line = line;
  }
}
