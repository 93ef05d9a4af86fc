package lustreguard.release;

/** Where one file system's release stands, in order. */
public enum Phase {
  /**
   * Waiting for the scheduler to close the node and take its jobs back, or warn them. The locks are
   * being dropped already.
   */
  WAIT,
  /** Finding the holders, to send them SIGTERM. */
  SIGTERM,
  /** Waiting for them, the jobs and the hooks, each for its time. The mount stays, for saves. */
  GRACE,
  /** The rest have had SIGKILL, and Lustre's victims get a moment to exit. */
  KILL,
  /** Writing what is left or giving it up, and dropping the locks once more. */
  FLUSH,
  /** Detaching it in the agent's namespace, which takes along the copies that it propagates to. */
  UNMOUNT,
  /** Detaching the other namespaces' copies, and the loop devices. */
  UNMOUNT_ELSEWHERE,
  /** Waiting for the evidence, and going after whatever still holds it. */
  PROVE,
  /** It has left the kernel. Its mount points are kept sealed. */
  DONE
}
