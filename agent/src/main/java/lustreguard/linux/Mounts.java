package lustreguard.linux;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Seals mount points and unseals them, and follows the changes to the agent's namespace. */
public final class Mounts {
  private static final int DETACH_NOFOLLOW = 2 | 8;
  private static final long READ_ONLY = 1;
  private static final long NOSUID_NODEV_NOEXEC = 0xE;
  private static final long REMOUNT = 0x20;
  private static final long RECURSIVELY_PRIVATE = 0x4000 | 0x40000;
  private static final int DIRECTORY_MODE = 0b111_101_101;

  /** Mounts a file system in the place of a seal. */
  @FunctionalInterface
  public interface Mounter {
    void mount() throws IOException;
  }

  private Mounts() {}

  /** A reference to that very mount. An {@link Errno} that means gone says that it is not there. */
  static Fd openRoot(Mount mount) throws IOException {
    return openOn(mount, mount.point());
  }

  private static Fd openOn(Mount mount, String path) throws IOException {
    Fd opened = Fd.CWD.open(path, Libc.O_PATH | Libc.O_NOFOLLOW);
    try {
      // An id is soon reused. On btrfs and overlays a file has another device than its mount.
      if (Proc.mountId(opened) == mount.id()
          && (opened.stat("").on().equals(mount.device())
              || Proc.deviceOfMount(Proc.ROOT, "thread-self/mountinfo", mount.id())
                  .equals(Optional.of(mount.device())))) {
        return opened;
      }
      throw new Errno(path, Errno.ENOENT);
    } catch (IOException e) {
      opened.close();
      throw e;
    }
  }

  /** From now on no unmount spreads to that mount or those below it, nor from them. */
  static void isolate(byte[] path) {
    byte[] none = Libc.string("");

    Libc.mount(none, path, none, RECURSIVELY_PRIVATE, none);
  }

  /** Seals a directory of the agent's namespace, unless it is no longer on that mount. */
  public static boolean sealOn(Mount below, String point, String source) throws IOException {
    try (Fd directory = openOn(below, point)) {
      seal(point, source, List.of());
      return true;
    } catch (Errno e) {
      if (e.meansGone() || e.is(Errno.ENOTDIR)) {
        return false;
      }
      throw e;
    }
  }

  /** Covers a directory with a read-only mount, empty but for these. Returns their problems. */
  static List<String> seal(String point, String source, List<MountCopy> beneath) throws Errno {
    mountSeal(point, source, beneath.isEmpty() ? READ_ONLY : 0);
    if (beneath.isEmpty()) {
      return List.of();
    }
    beneath.forEach(copy -> makeDirectories(copy.point));
    mountSeal(point, source, REMOUNT | READ_ONLY);
    return attach(beneath);
  }

  /** Whatever fails here shows when something is mounted on it. */
  public static void makeDirectories(String path) {
    MountTable.stepsTo(path).forEach(step -> Libc.mkdir(Libc.string(step), DIRECTORY_MODE));
  }

  private static void mountSeal(String point, String source, long flags) throws Errno {
    Libc.check(
        Libc.mount(
            Libc.string(source),
            Libc.string(point),
            Libc.string("tmpfs"),
            flags | NOSUID_NODEV_NOEXEC,
            Libc.string("size=4k,mode=555")),
        "mount");
  }

  private static List<String> attach(List<MountCopy> copies) {
    return copies.stream().flatMap(copy -> copy.attach().stream()).toList();
  }

  /**
   * Mounts in the place of the seal, if there is one, and carries over what is mounted below it. If
   * the mount fails, the seal is back. Returns the problems of those below.
   */
  public static List<String> unsealAndMount(String point, Mounter mounter) throws IOException {
    MountTable own = MountTable.own();
    Optional<Mount> seal = own.at(point).filter(Mount::isSeal);
    List<MountCopy> beneath = new ArrayList<>();
    try {
      for (Mount child : seal.map(own::childrenOf).orElse(List.of())) {
        try (Fd root = openRoot(own.at(child.point()).orElse(child))) {
          MountCopy.of(root, child.point(), true).ifPresent(beneath::add);
        }
      }
      for (Optional<Mount> top = seal;
          top.filter(mount -> mount.isSeal() && mount.point().equals(point)).isPresent();
          top = own.parentOf(top.get())) {
        Libc.check(Libc.umount2(Libc.string(point), DETACH_NOFOLLOW), "umount");
      }
      try {
        mounter.mount();
      } catch (IOException e) {
        if (seal.isPresent()) {
          seal(point, seal.get().source(), beneath);
        }
        throw e;
      }
      // Another client may have removed a mount point meanwhile.
      beneath.forEach(copy -> makeDirectories(copy.point));
      return attach(beneath);
    } finally {
      beneath.forEach(MountCopy::close);
    }
  }

  /** Runs the action whenever the agent's namespace changes. Never returns, and costs nothing. */
  public static void follow(Runnable action) throws IOException {
    short pollpri = 2;
    try (Fd mountinfo = Proc.ROOT.open("self/mountinfo")) {
      while (true) {
        action.run();
        byte[] request =
            Libc.struct(new byte[8]).putInt(mountinfo.number).putShort(pollpri).array();
        try {
          Libc.check(Libc.poll(request, 1, -1), "poll");
        } catch (Errno e) {
          if (!e.is(Errno.EINTR)) {
            throw e;
          }
        }
      }
    }
  }
}
