package lustreguard.linux;

import java.util.Optional;
import lustreguard.text.Text;

/** Keeps a file system while the place where it is mounted is taken away. Needs Linux 5.2. */
final class MountCopy implements AutoCloseable {
  private static final int OPEN_TREE_CLONE = 1;
  private static final int AT_RECURSIVE = 0x8000;
  private static final int MOVE_MOUNT_F_EMPTY_PATH = 4;

  final String point;
  private final Fd tree;

  private MountCopy(Fd tree, String point) {
    this.tree = tree;
    this.point = point;
  }

  /** Empty if the kernel cannot, or will not. */
  static Optional<MountCopy> of(Fd root, String point, boolean withChildren) {
    int flags =
        OPEN_TREE_CLONE | Libc.O_CLOEXEC | Libc.AT_EMPTY_PATH | (withChildren ? AT_RECURSIVE : 0);
    long tree = Libc.syscall(Libc.SYS_OPEN_TREE, root.number, Libc.string(""), flags);
    return tree < 0 ? Optional.empty() : Optional.of(new MountCopy(new Fd((int) tree), point));
  }

  /** Mounts it where it was. Returns the problem, if there is one. */
  Optional<String> attach() {
    try {
      Libc.check(
          Libc.syscall(
              Libc.SYS_MOVE_MOUNT,
              tree.number,
              Libc.string(""),
              Libc.AT_FDCWD,
              Libc.string(point),
              MOVE_MOUNT_F_EMPTY_PATH),
          "mount");
      return Optional.empty();
    } catch (Errno e) {
      return Optional.of("cannot put " + point + " back: " + Text.reason(e));
    }
  }

  @Override
  public void close() {
    tree.close();
  }
}
