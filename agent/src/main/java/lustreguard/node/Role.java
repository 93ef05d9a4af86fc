package lustreguard.node;

/** How a holder is treated. */
public enum Role {
  /** Asked with SIGTERM, then killed. */
  ORDINARY,
  /** One of a Slurm job's, which gets its SIGTERM with that job, and not as a holder. */
  SCHEDULED_JOB,
  /** A hook, the site's or another project's, or one of the agent's commands. It is not asked. */
  OWN_CHILD,
  /** It may be serving a job's code, so it gets SIGTERM only when the jobs have ended. */
  FUSE_DAEMON,
  /**
   * Gets no SIGTERM, and is killed only as the last holder: a daemon, or what started the agent.
   */
  DAEMON,
  /** PID 1. */
  UNTOUCHABLE;

  /** Whether it is ended with the grace period, and not only as the last holder. */
  public boolean getsSigterm() {
    return isJob() || this == FUSE_DAEMON;
  }

  /** Whether the grace period is for it. */
  public boolean isJob() {
    return this == ORDINARY || this == SCHEDULED_JOB || this == OWN_CHILD;
  }
}
