package lustreguard.node;

import lustreguard.linux.ProcessInfo;

/**
 * Any process, and the mount namespace that it lives in.
 *
 * @param sweepable whether it may be killed on a guess: an ordinary user's, and not spared
 */
public record NamespaceProcess(
    ProcessInfo process, String user, String namespace, boolean sweepable) {
  public Holder suspectedOf(String holds) {
    return new Holder(process, user, holds, Role.ORDINARY);
  }
}
