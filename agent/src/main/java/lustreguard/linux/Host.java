package lustreguard.linux;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Facts about this machine and this process, and the few calls that change the process itself. */
public final class Host {
  private static final int AF_INET = 2;
  private static final int SOCK_DGRAM = 2;
  private static final long SIOCSIFFLAGS = 0x8914;
  private static final short IFF_UP = 1;
  private static final int OTHERS_MAY_NOT_WRITE = 0b000_010_010;
  private static final int SIGHUP = 1;
  private static final long SIG_IGN = 1;

  private Host() {}

  public static long pageBytes() {
    return Libc.getpagesize();
  }

  public static String bootId() throws IOException {
    return Proc.ROOT.text("sys/kernel/random/boot_id").strip();
  }

  /** Without its domain, and without asking DNS. */
  public static String name() {
    try {
      return Proc.ROOT.text("sys/kernel/hostname").strip().split("\\.", 2)[0];
    } catch (IOException e) {
      return "localhost";
    }
  }

  public static boolean isRoot() {
    return Libc.geteuid() == 0;
  }

  /**
   * Drops what the caller's shell passed on: a directory, which may be on the mount, and a umask,
   * which may hide the state, the records and the metrics from their readers.
   */
  public static void detachFromCaller() throws IOException {
    Libc.check(Libc.chdir(Libc.string("/")), "chdir");
    Libc.umask(OTHERS_MAY_NOT_WRITE);
  }

  /** This process's descriptors whose file's path passes the test, with those paths. */
  public static Map<Integer, String> openFiles(Predicate<String> wanted) throws IOException {
    Map<Integer, String> files = new TreeMap<>();
    for (String fd : Proc.ROOT.numbers("self/fd")) {
      try {
        Optional.of(Proc.ROOT.readlink("self/fd/" + fd))
            .filter(path -> path.startsWith("/") && wanted.test(path))
            .ifPresent(path -> files.put(Integer.valueOf(fd), path));
      } catch (Errno closedMeanwhile) {
        // As the listing's own has been.
      }
    }
    return files;
  }

  /** Points the descriptor at /dev/null. */
  public static void letGoOf(int fd) throws IOException {
    try (Fd nothing = Fd.CWD.open("/dev/null", Libc.O_WRONLY)) {
      Libc.check(Libc.dup2(nothing.number, fd), "dup2");
    }
  }

  public static boolean isTerminal() {
    return Libc.isatty(1) == 1;
  }

  /** glibc keeps what the compiler and the class loader have freed, unless it is told not to. */
  public static void returnFreeMemory() {
    Libc.malloc_trim(0);
  }

  public static void ignoreHangUp() {
    Libc.signal(SIGHUP, SIG_IGN);
  }

  /** A path to the directory that is short enough for a socket's address, valid until exit. */
  public static Path shortPathTo(Path directory) throws IOException {
    return Path.of("/proc/self/fd/" + Fd.CWD.open(directory.toString(), Libc.O_PATH).number);
  }

  /** A new network namespace starts with its loopback interface down. */
  public static void bringLoopbackUp() throws IOException {
    try (Fd socket = new Fd((int) Libc.check(Libc.socket(AF_INET, SOCK_DGRAM, 0), "socket"))) {
      byte[] request = Arrays.copyOf(Libc.string("lo"), 40);
      Libc.struct(request).putShort(16, IFF_UP);
      Libc.check(Libc.ioctl(socket.number, SIOCSIFFLAGS, request), "bring up lo");
    }
  }

  /** Opens a mount's root, which may block, and returns the text that an ioctl on it gives. */
  public static String askMount(Namespace namespace, Mount mount, long request, int size)
      throws IOException {
    try (Fd root = namespace.visit(() -> Mounts.openRoot(mount));
        Fd opened = RootSquash.retryAsOwnerOf(root, () -> root.open("."))) {
      byte[] answer = new byte[size];
      Libc.check(Libc.ioctl(opened.number, request, answer), "ioctl");
      return KernelText.decode(answer).split("\0", 2)[0];
    }
  }
}
