package lustreguard.linux;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * A fanotify group that reports the files which are written on whole file systems. Its marks hold
 * no reference to a mount, and its events carry no descriptor. Needs Linux 5.9.
 */
final class Fanotify implements AutoCloseable {
  private static final int FAN_CLOEXEC_NONBLOCK = 0x1 | 0x2;
  private static final int FAN_REPORT_FID = 0x200;
  private static final int FAN_REPORT_DFID_NAME = 0x400 | 0x800;
  private static final int FAN_REPORT_TARGET_FID = 0x1000;
  private static final int FAN_MARK_ADD_FILESYSTEM = 0x1 | 0x100;
  private static final int INFO_TYPE_FID = 1;
  private static final int INFO_TYPE_DFID_NAME = 2;
  private static final int HANDLE_IN_INFO = 12;
  private static final short POLLIN = 1;

  // Not FAN_MODIFY, which would cost every write(2). An open file is found through /proc.
  private static final long EVENTS =
      FanotifyEvent.CLOSE_WRITE
          | FanotifyEvent.CREATE
          | FanotifyEvent.MOVED_FROM
          | FanotifyEvent.MOVED_TO
          | FanotifyEvent.DELETE_SELF
          | FanotifyEvent.ONDIR;

  private final Fd group;
  private final Fd interruption;
  private final long mask;
  private final byte[] bytes = new byte[32 << 10];
  private final ByteBuffer buffer = Libc.struct(bytes);

  Fanotify() throws Errno {
    int flags = FAN_CLOEXEC_NONBLOCK | FAN_REPORT_DFID_NAME | FAN_REPORT_FID;
    int fd = Libc.fanotify_init(flags | FAN_REPORT_TARGET_FID, Libc.O_RDONLY);
    // Before Linux 5.17, only the MOVE_SELF that follows a rename says which file it was.
    mask = EVENTS | (fd < 0 ? FanotifyEvent.MOVE_SELF : FanotifyEvent.DELETE);
    group =
        new Fd(
            fd < 0 ? (int) Libc.check(Libc.fanotify_init(flags, Libc.O_RDONLY), "fanotify") : fd);
    try {
      interruption = new Fd((int) Libc.check(Libc.eventfd(0, Libc.O_CLOEXEC), "eventfd"));
    } catch (Errno e) {
      group.close();
      throw e;
    }
  }

  /** Marks the superblock of that directory. The kernel calls statfs, so it may block. */
  void mark(Fd root) throws IOException {
    byte[] path = Libc.string("self/fd/" + root.number);
    RootSquash.retryAsOwnerOf(
        root,
        () ->
            Libc.check(
                Libc.fanotify_mark(
                    group.number, FAN_MARK_ADD_FILESYSTEM, mask, Proc.ROOT.number, path),
                "fanotify"));
  }

  /** A mark goes with its superblock, and no event says so. */
  long countMarks() throws IOException {
    return Proc.ROOT
        .text("self/fdinfo/" + group.number)
        .lines()
        .filter(line -> line.startsWith("fanotify sdev:"))
        .count();
  }

  /** Waits for an event, the limit or {@link #interrupt}. */
  void await(Optional<Duration> limit) {
    byte[] descriptors = new byte[16];
    ByteBuffer request = Libc.struct(descriptors);
    request.putInt(0, group.number).putShort(4, POLLIN);
    request.putInt(8, interruption.number).putShort(12, POLLIN);
    Libc.poll(descriptors, 2, limit.map(time -> (int) time.toMillis() + 1).orElse(-1));
    if (request.getShort(14) != 0) {
      Libc.read(interruption.number, new byte[8], 8);
    }
  }

  void interrupt() {
    Libc.write(interruption.number, Libc.struct(new byte[8]).putLong(1).array(), 8);
  }

  /** What is queued, up to about that many events. It never blocks. */
  List<FanotifyEvent> read(int most) {
    List<FanotifyEvent> events = new ArrayList<>();
    for (long size;
        events.size() < most && (size = Libc.read(group.number, bytes, bytes.length)) > 0; ) {
      for (int at = 0; at < size; at += buffer.getInt(at)) {
        events.add(parse(at));
      }
    }
    return events;
  }

  /** A struct fanotify_event_metadata, and the struct fanotify_event_info_fid that follow it. */
  private FanotifyEvent parse(int start) {
    FileHandle directory = null;
    FileHandle file = null;
    String name = "";
    int end = start + buffer.getInt(start);
    for (int info = start + buffer.getShort(start + 6);
        info < end;
        info += buffer.getShort(info + 2)) {
      if (buffer.get(info) == INFO_TYPE_FID) {
        file = FileHandle.at(bytes, info + HANDLE_IN_INFO);
      } else if (buffer.get(info) == INFO_TYPE_DFID_NAME) {
        directory = FileHandle.at(bytes, info + HANDLE_IN_INFO);
        name = stringAt(info + HANDLE_IN_INFO + directory.struct().length());
      }
    }
    return new FanotifyEvent(
        buffer.getLong(start + 8), buffer.getInt(start + 20), directory, name, file);
  }

  private String stringAt(int start) {
    int end = start;
    while (bytes[end] != 0) {
      end++;
    }
    return KernelText.decode(Arrays.copyOfRange(bytes, start, end));
  }

  @Override
  public void close() {
    group.close();
    interruption.close();
  }
}
