package lustreguard.node;

import lustreguard.linux.ProcessId;
import lustreguard.linux.ProcessInfo;

/**
 * A process that keeps a file system alive.
 *
 * @param holds in words: "open file", "working directory"
 */
public record Holder(ProcessInfo process, String user, String holds, Role role) {
  public ProcessId id() {
    return process.id();
  }
}
