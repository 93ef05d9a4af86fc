package lustreguard.linux;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Optional;

/** Looks at paths in the agent's namespace, but only where that asks no server. */
public final class LocalPaths {
  private static final int MOST_LINKS = 40;

  private LocalPaths() {}

  /** Follows an absolute path's links, as far as they are on local disks. */
  public static String resolve(MountTable own, String path) {
    Deque<String> rest = new ArrayDeque<>(Arrays.asList(path.split("/", -1)));
    String done = "";
    int links = 0;
    while (!rest.isEmpty()) {
      String name = rest.removeFirst();
      if (name.equals("..")) {
        done = done.substring(0, Math.max(0, done.lastIndexOf('/')));
      } else if (!name.isEmpty() && !name.equals(".")) {
        Optional<String> target =
            links < MOST_LINKS ? link(own, done + "/" + name) : Optional.empty();
        if (target.isEmpty()) {
          done += "/" + name;
          continue;
        }
        links++;
        String[] names = target.get().split("/", -1);
        for (int i = names.length - 1; i >= 0; i--) {
          rest.addFirst(names[i]);
        }
        done = target.get().startsWith("/") ? "" : done;
      }
    }
    return done.isEmpty() ? "/" : done;
  }

  /** Whether a resolved path is known to be missing, or an empty directory. */
  public static boolean isVacant(MountTable own, String path) {
    if (!isLocal(own, path)) {
      return false;
    }
    try (Fd directory = Fd.CWD.open(path, Libc.O_DIRECTORY | Libc.O_NOFOLLOW)) {
      return directory.isEmptyDirectory();
    } catch (Errno e) {
      return e.meansGone();
    }
  }

  private static Optional<String> link(MountTable own, String path) {
    try {
      return isLocal(own, path) && own.at(path).isEmpty()
          ? Optional.of(Fd.CWD.readlink(path))
          : Optional.empty();
    } catch (Errno notALink) {
      return Optional.empty();
    }
  }

  private static boolean isLocal(MountTable own, String path) {
    return own.containing(path)
        .filter(
            on ->
                on.isLocal()
                    && own.ancestorsOf(on).stream()
                        .allMatch(above -> above.isLocal() || above.point().equals("/")))
        .isPresent();
  }
}
