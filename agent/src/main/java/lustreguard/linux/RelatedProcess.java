package lustreguard.linux;

/**
 * A process in the family of one that is saving, and what it has written.
 *
 * @param takesOthersAlong its death ends its descendants: it is the init of a PID namespace, or
 *     leads a session that has a terminal
 * @param written a count of bytes that grows as it, its threads and its ended children write
 * @param waitsForWrite a thread is in a call that writes to a file, which counts only at its end
 */
public record RelatedProcess(
    ProcessId id,
    int parentPid,
    int session,
    boolean takesOthersAlong,
    long written,
    boolean waitsForWrite) {}
