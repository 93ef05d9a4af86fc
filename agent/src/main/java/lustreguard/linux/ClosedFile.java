package lustreguard.linux;

import java.util.Optional;
import lustreguard.time.Moment;

/**
 * A file that was open for writing, and whose data may not have reached the servers.
 *
 * @param directory the last path of its directory, if that could be found out
 * @param pid of the process that closed it last
 * @param isFinished that process lived on afterwards, so it was not its death that closed the file
 * @param closedBy when the agent heard of it
 */
public record ClosedFile(
    FileHandle handle,
    Optional<String> directory,
    String name,
    Owner owner,
    int pid,
    boolean isFinished,
    Moment closedBy) {}
