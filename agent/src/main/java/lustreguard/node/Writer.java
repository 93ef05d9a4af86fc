package lustreguard.node;

import java.util.List;
import lustreguard.linux.ProcessInfo;
import lustreguard.linux.WrittenFiles;

/**
 * A process that has files open or mapped for writing.
 *
 * @param job its job's id, or ""
 */
public record Writer(ProcessInfo process, String user, String job, List<WrittenFiles.File> files) {}
