package lustreguard.linux;

import java.io.IOException;

/** Has the kernel write out a file system's dirty pages. */
public final class Writeback {
  private Writeback() {}

  /** Returns false if the mount's path no longer leads to it. Blocks while a server is down. */
  public static boolean sync(Namespace namespace, Mount mount) throws IOException {
    // Through a copy of the mount, since a descriptor on the mount itself makes umount fail.
    try (Fd root =
        namespace.visitCopy(() -> Fd.CWD.open(mount.point(), Libc.O_PATH | Libc.O_NOFOLLOW))) {
      if (!root.stat("").on().equals(mount.device())) {
        return false;
      }
      try (Fd opened = Proc.ROOT.open("self/fd/" + root.number)) {
        Libc.check(Libc.syncfs(opened.number), "syncfs");
      }
      return true;
    } catch (Errno e) {
      if (e.meansGone()) {
        return false;
      }
      throw e;
    }
  }

  /** Queues the file's pages, and does not wait for them. */
  public static void start(WrittenFiles.File file) {
    int syncFileRangeWrite = 2;
    try (Fd path = Proc.ROOT.open(file.link(), Libc.O_PATH)) {
      // The descriptor may be another file's by now, and to open a device can have effects.
      if (path.stat("").on().equals(file.device()) && path.regularSize("").isPresent()) {
        try (Fd opened = Proc.ROOT.open("self/fd/" + path.number)) {
          Libc.sync_file_range(opened.number, 0, 0, syncFileRangeWrite);
        }
      }
    } catch (Errno closedOrForbidden) {
      // The file system's own sync follows.
    }
  }
}
