package lustreguard.linux;

import java.io.IOException;
import java.util.Optional;

/** Opens a mount through a copy of it, since a descriptor on the mount itself makes umount fail. */
final class PrivateRoot {
  private PrivateRoot() {}

  /**
   * With O_PATH. An {@link Errno} that means gone says that the mount's path no longer leads to it.
   * The calling thread has a working directory of its own afterwards.
   */
  static Fd open(Namespace namespace, Mount mount) throws IOException {
    return namespace.visitCopy(() -> openHere(mount));
  }

  private static Fd openHere(Mount mount) throws IOException {
    Fd root = Fd.CWD.open(mount.point(), Libc.O_PATH | Libc.O_NOFOLLOW);
    try {
      Optional<Device> device =
          Proc.deviceOfMount(Proc.ROOT, "thread-self/mountinfo", Proc.mountId(root));
      if (device.equals(Optional.of(mount.device()))) {
        return root;
      }
      throw new Errno(mount.point(), Errno.ENOENT);
    } catch (IOException e) {
      root.close();
      throw e;
    }
  }
}
