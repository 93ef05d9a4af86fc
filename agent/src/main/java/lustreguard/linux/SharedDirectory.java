package lustreguard.linux;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * A directory that other users may be able to rename, replace or write in, held open. Nothing that
 * they put there makes root write elsewhere, change another file or wait on a pipe.
 */
public final class SharedDirectory implements AutoCloseable {
  private static final int PUBLIC = 0b110_100_100;
  private static final int PRIVATE = 0b110_000_000;
  private static final int GROUP_OR_OTHERS_READ = 0b000_100_100;
  private static final int MOST_LINKS = 40;

  private final Fd fd;
  private final Path shown;

  private SharedDirectory(Fd fd, Path shown) {
    this.fd = fd;
    this.shown = shown;
  }

  /**
   * Makes what is missing. A link on the way is followed only if no user could have put it there.
   */
  public static SharedDirectory create(Path path) throws IOException {
    Deque<Path> rest = new ArrayDeque<>();
    path.toAbsolutePath().forEach(rest::add);
    SharedDirectory reached = root();
    for (int links = 0; !rest.isEmpty(); ) {
      try (SharedDirectory parent = reached) {
        String name = rest.removeFirst().toString();
        Path target = ++links <= MOST_LINKS + path.getNameCount() ? parent.trustedLink(name) : null;
        if (target == null) {
          reached = parent.createChild(name);
          continue;
        }
        for (int i = target.getNameCount() - 1; i >= 0; i--) {
          rest.addFirst(target.getName(i));
        }
        reached = target.isAbsolute() ? root() : parent.createChild(".");
      }
    }
    return reached;
  }

  private static SharedDirectory root() throws IOException {
    return new SharedDirectory(Fd.CWD.open("/", Libc.O_PATH), Path.of("/"));
  }

  private @Nullable Path trustedLink(String name) throws IOException {
    Path link = reach(name);
    return Files.isSymbolicLink(link) && RootOnly.couldOnlyBeRoots(link, reach("."))
        ? Files.readSymbolicLink(link)
        : null;
  }

  /** Never through a link. */
  public SharedDirectory createChild(String name) throws IOException {
    Path path = shown.resolve(name).normalize();
    try {
      if (!Files.exists(reach(name), LinkOption.NOFOLLOW_LINKS)) {
        Files.createDirectory(reach(name));
      }
    } catch (FileAlreadyExistsException byAnotherNode) {
      // It is opened all the same.
    } catch (FileSystemException e) {
      throw failure(name, e);
    }
    try {
      return new SharedDirectory(
          fd.open(name, Libc.O_PATH | Libc.O_DIRECTORY | Libc.O_NOFOLLOW), path);
    } catch (Errno e) {
      throw e.is(Errno.ENOTDIR)
          ? new IOException(
              path
                  + " is a file, or a link that others than root could have made, and must be a directory",
              e)
          : failure(name, e);
    }
  }

  /** For a call that does not follow a link at that name. */
  private Path reach(String name) {
    return Path.of("/proc/self/fd/" + fd.number, name);
  }

  /** For everybody to read. A reader finds the old content or the new. */
  public void write(String name, String text) throws IOException {
    write(name, text, PUBLIC, file -> {});
  }

  /**
   * For that user alone, or else for the agent's own. Fails where the share would show it to more.
   */
  public void writePrivate(String name, String text, OptionalLong owner) throws IOException {
    write(name, text, PRIVATE, file -> keepPrivate(file, owner));
  }

  /** An SMB share gives every file the mode and the owner that it was mounted with. */
  private static void keepPrivate(Fd file, OptionalLong owner) throws IOException {
    if (owner.isPresent()) {
      Libc.check(Libc.fchown(file.number, (int) owner.getAsLong(), -1), "chown");
    }
    Map<String, Object> found =
        Files.readAttributes(Path.of("/proc/self/fd/" + file.number), "unix:uid,mode");
    long uid = Integer.toUnsignedLong((Integer) requireNonNull(found.get("uid")));
    // NFS may give root's files to nobody, which is no ordinary user.
    boolean isOwnersOwn =
        owner.isPresent()
            ? uid == owner.getAsLong()
            : uid == Libc.geteuid() || !Accounts.isOrdinary(uid);
    if (!isOwnersOwn || ((Integer) requireNonNull(found.get("mode")) & GROUP_OR_OTHERS_READ) != 0) {
      throw new IOException("this share would let others read it");
    }
  }

  @FunctionalInterface
  private interface Preparation {
    void apply(Fd file) throws IOException;
  }

  private void write(String name, String text, int mode, Preparation first) throws IOException {
    String draft = "." + name + "." + Long.toHexString(ThreadLocalRandom.current().nextLong());
    try {
      try (Fd file = fd.create(draft, mode)) {
        first.apply(file);
        file.writeAll(text.getBytes(UTF_8));
        // The VM may be gone in a moment, and its cache with it.
        Libc.check(Libc.fsync(file.number), "fsync");
      }
      Files.move(reach(draft), reach(name), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      remove(draft);
      throw failure(name, e);
    }
  }

  private IOException failure(String name, IOException cause) {
    return new IOException(
        shown.resolve(name)
            + ": "
            + Text.reason(cause).replaceAll("^(/proc/self/fd/.*|\\w+): | \\(errno \\d+\\)$", ""),
        cause);
  }

  /** Empty unless it is a regular file of at most that size, and can be read. */
  public Optional<byte[]> read(String name, int largest) {
    try (Fd file = fd.open(name, Libc.O_PATH | Libc.O_NOFOLLOW)) {
      Path same = Path.of("/proc/self/fd/" + file.number);
      if (!Files.isRegularFile(same)) {
        return Optional.empty();
      }
      try (InputStream in = Files.newInputStream(same)) {
        return Optional.of(in.readNBytes(largest + 1)).filter(bytes -> bytes.length <= largest);
      }
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  public void remove(String name) {
    try {
      Files.delete(reach(name));
    } catch (IOException absentOrStuck) {
      // Readers pass over drafts, and over a note whose record is there.
    }
  }

  public Space space() throws IOException {
    return Space.of(reach(".").toString());
  }

  @Override
  public void close() {
    fd.close();
  }
}
