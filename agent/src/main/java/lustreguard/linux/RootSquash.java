package lustreguard.linux;

import java.io.IOException;

/** Repeats as a user what a file system that squashes root has refused to the agent. */
final class RootSquash {
  private static final int EACCES = 13;
  private static final int NOBODY = 65534;
  private static final int CAPABILITY_VERSION_3 = 0x20080522;

  /** Whose rights a call is made with. */
  record Identity(long uid, long gid) {
    /** The fsuid and the fsgid of a process. */
    static Identity ofProcess(String pid) throws IOException {
      String status = Proc.ROOT.head(pid + "/status", 1024);
      return new Identity(lastId(status, "\nUid:"), lastId(status, "\nGid:"));
    }

    private static long lastId(String status, String label) {
      int end = status.indexOf('\n', status.indexOf(label) + 1);
      return Proc.number(status.substring(status.lastIndexOf('\t', end)), "\t");
    }
  }

  /** A system call, or the search for an identity. */
  @FunctionalInterface
  interface Attempt<T> {
    T run() throws IOException;
  }

  private RootSquash() {}

  static <T> T retryAs(Attempt<Identity> user, Attempt<T> call) throws IOException {
    try {
      return call.run();
    } catch (Errno e) {
      if (!e.is(EACCES) && !e.is(Errno.EPERM)) {
        throw e;
      }
      return as(user.run(), call);
    }
  }

  static <T> T retryAsOwnerOf(Fd directory, Attempt<T> call) throws IOException {
    return retryAs(() -> CachedStat.of(directory).owner(), call);
  }

  /** Each of these calls changes the calling thread alone. */
  private static <T> T as(Identity user, Attempt<T> call) throws IOException {
    byte[] header = Libc.struct(new byte[8]).putInt(CAPABILITY_VERSION_3).array();
    byte[] capabilities = new byte[24];
    Libc.check(Libc.syscall(Libc.SYS_CAPGET, header, capabilities), "capget");
    int gid = Libc.setfsgid((int) user.gid());
    // What root owns may still be open to its group.
    int uid = Libc.setfsuid(user.uid() == 0 ? NOBODY : (int) user.uid());
    try {
      // setfsuid has dropped CAP_DAC_READ_SEARCH, without which no handle can be opened.
      Libc.syscall(Libc.SYS_CAPSET, header, capabilities);
      return call.run();
    } finally {
      Libc.setfsuid(uid);
      Libc.setfsgid(gid);
    }
  }
}
