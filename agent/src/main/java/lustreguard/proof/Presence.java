package lustreguard.proof;

import java.util.List;
import lustreguard.lustre.Client;

/**
 * One reading of whether a file system is still in the kernel.
 *
 * @param clients its Lustre clients, if it is Lustre
 * @param unmounting a teardown that followed the agent's unmount has yet to end
 */
public record Presence(boolean present, List<Client> clients, boolean unmounting) {}
