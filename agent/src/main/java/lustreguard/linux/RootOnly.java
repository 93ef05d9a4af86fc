package lustreguard.linux;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Tells whether anybody but root could have written a file, or changed the way to it. */
public final class RootOnly {
  private static final int GROUP_OR_OTHERS_WRITE = 0b000_010_010;
  private static final int STICKY = 0b1_000_000_000;
  private static final int MOST_LINKS = 40;

  private RootOnly() {}

  /**
   * Whether no other user could have made that link in that directory. A user's own count as
   * root's.
   */
  static boolean couldOnlyBeRoots(Path link, Path directory) throws IOException {
    int mode = (Integer) Files.getAttribute(directory, "unix:mode");
    Set<Object> trusted = new HashSet<>(List.of(0, Libc.geteuid()));
    return trusted.contains(Files.getAttribute(link, "unix:uid", LinkOption.NOFOLLOW_LINKS))
        && trusted.contains(Files.getAttribute(directory, "unix:uid"))
        && ((mode & GROUP_OR_OTHERS_WRITE) == 0 || (mode & STICKY) != 0);
  }

  /** Follows the path as the kernel would, and judges each directory, link and file on the way. */
  public static Optional<String> objection(Path file) throws IOException {
    Deque<Path> rest = new ArrayDeque<>();
    file.toAbsolutePath().forEach(rest::add);
    Path reached = Path.of("/");
    for (int links = 0; !rest.isEmpty(); ) {
      Path next = reached.resolve(rest.removeFirst()).normalize();
      Map<String, Object> attributes =
          Files.readAttributes(next, "unix:uid,mode", LinkOption.NOFOLLOW_LINKS);
      int mode = (Integer) requireNonNull(attributes.get("mode"));
      if (!Integer.valueOf(0).equals(attributes.get("uid"))) {
        return Optional.of(next + " is not owned by root");
      }
      if (Files.isSymbolicLink(next)) {
        if (++links > MOST_LINKS) {
          return Optional.of(next + " is a loop of links");
        }
        Path target = Files.readSymbolicLink(next);
        for (int i = target.getNameCount() - 1; i >= 0; i--) {
          rest.addFirst(target.getName(i));
        }
        reached = target.isAbsolute() ? Path.of("/") : reached;
        continue;
      }
      // Under /tmp and its like nobody can replace root's directories, but anybody can link a file
      // in.
      boolean guardedBySticky = (mode & STICKY) != 0 && rest.size() > 1;
      if ((mode & GROUP_OR_OTHERS_WRITE) != 0 && !guardedBySticky) {
        return Optional.of(next + " can be written by others than root");
      }
      reached = next;
    }
    return Optional.empty();
  }
}
