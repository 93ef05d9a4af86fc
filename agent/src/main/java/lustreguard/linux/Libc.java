package lustreguard.linux;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** The C library's calls and constants, for x86-64 and arm64. Strings go as bytes. */
@SuppressWarnings("IdentifierName")
final class Libc {
  private static final boolean ARM = Platform.isARM();

  static final int AT_FDCWD = -100;
  static final int O_RDONLY = 0;
  static final int O_WRONLY = 1;
  static final int O_CREATE_NEW = 0x40 | 0x80;
  static final int AT_EMPTY_PATH = 0x1000;
  static final int O_DIRECTORY = ARM ? 0x4000 : 0x10000;
  static final int O_NONBLOCK = 0x800;
  static final int O_CLOEXEC = 0x80000;
  static final int O_PATH = 0x200000;
  static final int O_NOFOLLOW = ARM ? 0x8000 : 0x20000;

  // By number, since glibc 2.17 has no wrappers for them. arm64 has no ustat.
  static final long SYS_GETDENTS64 = ARM ? 61 : 217;
  static final long SYS_STATX = ARM ? 291 : 332;
  static final long SYS_PTRACE = ARM ? 117 : 101;
  static final long SYS_KCMP = ARM ? 272 : 312;
  static final long SYS_USTAT = ARM ? -1 : 136;
  static final long SYS_CAPGET = ARM ? 90 : 125;
  static final long SYS_CAPSET = ARM ? 91 : 126;
  static final long SYS_PIDFD_SEND_SIGNAL = 424;
  static final long SYS_OPEN_TREE = 428;
  static final long SYS_MOVE_MOUNT = 429;
  static final long SYS_FSOPEN = 430;
  static final long SYS_FSCONFIG = 431;
  static final long SYS_FSMOUNT = 432;

  static {
    Native.register(Libc.class, NativeLibrary.getProcess());
  }

  private Libc() {}

  static native int openat(int directory, byte[] path, int flags);

  static native int openat(int directory, byte[] path, int flags, int mode);

  static native int fsync(int fd);

  static native int fchown(int fd, int uid, int gid);

  static native int fcntl(int fd, int command, long argument);

  static native int close(int fd);

  static native long read(int fd, byte[] buffer, long size);

  static native long readlinkat(int directory, byte[] path, byte[] buffer, long size);

  static native int ioctl(int fd, long request, byte @Nullable [] argument);

  static native int poll(byte[] descriptors, long count, int timeoutMillis);

  static native int chdir(byte[] path);

  static native int fchdir(int fd);

  static native int dup2(int from, int to);

  static native int mkdir(byte[] path, int mode);

  static native int umask(int mask);

  static native long write(int fd, byte[] buffer, long size);

  static native int syncfs(int fd);

  static native int sync_file_range(int fd, long offset, long size, int flags);

  static native int geteuid();

  static native int getpagesize();

  static native int malloc_trim(long keep);

  static native int isatty(int fd);

  static native int statvfs(byte[] path, byte[] answer);

  static native long signal(int signal, long handler);

  static native int kill(int pid, int signal);

  static native int unshare(int flags);

  static native int setns(int fd, int type);

  static native int mount(byte[] source, byte[] target, byte[] type, long flags, byte[] data);

  static native int umount2(byte[] target, int flags);

  static native int inotify_init1(int flags);

  static native int inotify_add_watch(int fd, byte[] path, int mask);

  static native int fanotify_init(int flags, int openFlags);

  static native int fanotify_mark(int fd, int flags, long mask, int directory, byte[] path);

  static native int name_to_handle_at(
      int directory, byte[] path, byte[] handle, int[] mountId, int flags);

  static native int open_by_handle_at(int mount, byte[] handle, int flags);

  static native int eventfd(int count, int flags);

  static native int setfsuid(int uid);

  static native int setfsgid(int gid);

  static native int socket(int domain, int type, int protocol);

  static native long sendto(
      int fd, byte[] data, long size, int flags, byte[] address, int addressSize);

  static native int getpwuid_r(int uid, Pointer entry, Pointer buffer, long size, long[] found);

  static native int getpwnam_r(byte[] name, Pointer entry, Pointer buffer, long size, long[] found);

  static native String strerror(int errno);

  static native long syscall(long number, long a, long b, long c, long d, long e);

  static native long syscall(long number, long a, byte[] b, long c);

  static native long syscall(long number, long a, byte[] b, long c, long d, byte[] e);

  static native long syscall(long number, long a, byte[] b, long c, byte[] d, long e);

  static native long syscall(long number, byte[] a, long b);

  static native long syscall(long number, byte[] a, byte[] b);

  /** Passes a result through, or throws the calling thread's errno. */
  static long check(long result, String call) throws Errno {
    if (result < 0) {
      throw new Errno(call, Native.getLastError());
    }
    return result;
  }

  static byte[] string(String text) {
    return KernelText.encode(text + '\0');
  }

  static ByteBuffer struct(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
  }
}
