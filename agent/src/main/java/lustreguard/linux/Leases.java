package lustreguard.linux;

import java.nio.file.Path;

/** Asks the kernel who has a file open, by way of fcntl's leases. */
public final class Leases {
  private static final int F_SETSIG = 10;
  private static final int F_SETLEASE = 1024;
  private static final int F_RDLCK = 0;
  // The default, SIGIO, would end the agent if a writer came while the lease is held.
  private static final int SIGURG = 23;

  private Leases() {}

  /** False too where its file system cannot say. */
  public static boolean isOpenForWriting(Path file) {
    try (Fd opened = Fd.CWD.open(file.toString(), Libc.O_NOFOLLOW | Libc.O_NONBLOCK)) {
      Libc.check(Libc.fcntl(opened.number, F_SETSIG, SIGURG), "fcntl");
      Libc.check(Libc.fcntl(opened.number, F_SETLEASE, F_RDLCK), "fcntl");
      return false;
    } catch (Errno e) {
      return e.is(Errno.EAGAIN);
    }
  }
}
