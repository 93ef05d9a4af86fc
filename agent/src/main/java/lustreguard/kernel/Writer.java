package lustreguard.kernel;

import java.util.List;
import lustreguard.linux.ProcessInfo;

/**
 * A process that has files open for writing.
 *
 * @param job its job's id, or ""
 */
public record Writer(ProcessInfo process, String user, String job, List<String> paths) {}
