package lustreguard.linux;

import java.io.IOException;
import java.util.Optional;

/**
 * A mount namespace.
 *
 * @param name as the kernel shows it: "mnt:[4026531841]"
 * @param handle a file that leads into it, or empty for the agent's own
 * @param via the namespace in which that file is, unless it is the agent's
 */
public record Namespace(String name, String handle, Optional<Namespace> via) {
  /** For where the agent's own need not be told from another by name. */
  public static final Namespace OWN = new Namespace("", "", Optional.empty());

  private static final int CLONE_FS = 0x200;
  private static final int CLONE_NEWNS = 0x20000;

  /** Work inside a namespace. It must load no class from a jar that is not yet open. */
  @FunctionalInterface
  interface Visit<T> {
    T run() throws IOException;
  }

  static Namespace own() throws Errno {
    return new Namespace(Proc.ROOT.readlink("self/ns/mnt"), "", Optional.empty());
  }

  public boolean isOwn() {
    return handle.isEmpty();
  }

  /** Takes the calling thread there and back. An {@link Errno} that means gone says that it is. */
  <T> T visit(Visit<T> work) throws IOException {
    if (isOwn()) {
      return work.run();
    }
    try (Fd home = Proc.ROOT.open("self/ns/mnt");
        Fd there = via.isPresent() ? via.get().visit(this::open) : open()) {
      Libc.check(Libc.unshare(CLONE_FS), "unshare");
      Libc.check(Libc.setns(there.number, CLONE_NEWNS), "setns");
      try {
        return work.run();
      } finally {
        comeBack(home);
      }
    }
  }

  /** Visits a copy, so that what the work opens does not keep any real mount busy. */
  <T> T visitCopy(Visit<T> work) throws IOException {
    try (Fd home = Proc.ROOT.open("self/ns/mnt")) {
      return visit(
          () -> {
            Libc.check(Libc.unshare(CLONE_NEWNS), "unshare");
            try {
              Mounts.isolate(Libc.string("/"));
              return work.run();
            } finally {
              comeBack(home);
            }
          });
    }
  }

  private static void comeBack(Fd home) {
    if (Libc.setns(home.number, CLONE_NEWNS) < 0) {
      // Every later path on this worker would mean something else. A restarted agent resumes.
      Thread worker = Thread.currentThread();
      worker
          .getUncaughtExceptionHandler()
          .uncaughtException(worker, new IllegalStateException("cannot leave a mount namespace"));
    }
  }

  /** Opens the handle, which may by now lead to another namespace, or to any file at all. */
  private Fd open() throws IOException {
    try (Fd path = Fd.CWD.open(handle, Libc.O_PATH)) {
      if (!path.isNamespace() || !name.equals("mnt:[" + path.stat("").inode() + "]")) {
        throw new Errno(handle, Errno.ESRCH);
      }
      return Proc.ROOT.open("self/fd/" + path.number);
    }
  }
}
