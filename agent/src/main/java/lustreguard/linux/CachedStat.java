package lustreguard.linux;

import java.nio.ByteBuffer;

/** A file's attributes as the client has them, for which no server is asked. */
record CachedStat(RootSquash.Identity owner, long size) {
  private static final int AT_STATX_DONT_SYNC = 0x4000;
  private static final int STATX_UID_GID_SIZE = 0x8 | 0x10 | 0x200;

  /**
   * From 2.16, Lustre answers a few stats of names that end in a digit by starting a statahead
   * thread, even if they make no round trip. The unmount then waits for that thread.
   */
  static boolean isSafeFor(String path) {
    return !path.isEmpty() && !Character.isDigit(path.charAt(path.length() - 1));
  }

  static CachedStat of(Fd file) throws Errno {
    byte[] bytes = new byte[256];
    int flags = AT_STATX_DONT_SYNC | Libc.AT_EMPTY_PATH;
    Libc.check(
        Libc.syscall(
            Libc.SYS_STATX, file.number, Libc.string(""), flags, STATX_UID_GID_SIZE, bytes),
        "statx");
    ByteBuffer statx = Libc.struct(bytes);
    return new CachedStat(
        new RootSquash.Identity(
            Integer.toUnsignedLong(statx.getInt(20)), Integer.toUnsignedLong(statx.getInt(24))),
        statx.getLong(40));
  }
}
