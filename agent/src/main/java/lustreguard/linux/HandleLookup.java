package lustreguard.linux;

import java.io.IOException;
import java.util.Optional;

/**
 * Turns handles into paths, through a private copy of one mount. What the client has cached costs
 * no round trip, and anything else asks the MDT. It is for the thread that made it.
 */
final class HandleLookup implements AutoCloseable {
  private static final String DELETED = " (deleted)";

  /** A file in the dentry cache. The uid is its owner's, or -1. */
  record File(String directory, String name, long uid) {}

  private final String point;
  private final Optional<FileHandle> root;

  HandleLookup(Mount mount) throws IOException {
    point = mount.point();
    // As the working directory, since open_by_handle_at refuses a descriptor with O_PATH, and any
    // other would take an open and a close on the MDT.
    try (Fd copy = PrivateRoot.open(Namespace.OWN, mount)) {
      RootSquash.retryAsOwnerOf(copy, () -> Libc.check(Libc.fchdir(copy.number), "fchdir"));
      root = FileHandle.behind(Proc.ROOT, "self/fd/" + copy.number);
    }
  }

  /** The uid is that of a user who has rights there, or -1. */
  Optional<String> directory(FileHandle handle, long uid) {
    if (root.equals(Optional.of(handle))) {
      return Optional.of(point);
    }
    try (Fd opened =
        uid < 0
            ? handle.open()
            : RootSquash.retryAs(() -> new RootSquash.Identity(uid, uid), handle::open)) {
      return pathOf(opened);
    } catch (IOException goneOrForbidden) {
      return Optional.empty();
    }
  }

  Optional<File> file(FileHandle handle) {
    try (Fd opened = handle.open()) {
      String path = pathOf(opened).orElse("");
      int slash = path.lastIndexOf('/');
      if (slash < 0) {
        return Optional.empty();
      }
      long uid = CachedStat.isSafeFor(path) ? CachedStat.of(opened).owner().uid() : -1;
      return Optional.of(new File(path.substring(0, slash), path.substring(slash + 1), uid));
    } catch (Errno gone) {
      return Optional.empty();
    }
  }

  /** The copy is attached nowhere, so the kernel gives the path from the mount's root. */
  private Optional<String> pathOf(Fd opened) throws Errno {
    String path = Proc.ROOT.readlink("self/fd/" + opened.number);
    // "/" is what lies outside a bind mount, or a file whose name is no longer cached.
    return path.equals("/") || path.endsWith(DELETED)
        ? Optional.empty()
        : Optional.of(point + path);
  }

  @Override
  public void close() {
    Libc.chdir(Libc.string("/"));
  }
}
