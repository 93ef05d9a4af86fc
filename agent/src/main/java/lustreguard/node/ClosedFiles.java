package lustreguard.node;

import java.util.List;
import java.util.Map;
import java.util.Set;
import lustreguard.linux.ClosedFile;
import lustreguard.linux.Device;
import lustreguard.linux.WriteGap;

/**
 * The files of one watched file system that have been closed, and may have unwritten data.
 *
 * @param point one of its mount points
 * @param users the names of the files' owners, by uid
 */
public record ClosedFiles(
    Device device,
    String point,
    List<ClosedFile> files,
    Set<WriteGap> gaps,
    Map<Long, String> users) {}
