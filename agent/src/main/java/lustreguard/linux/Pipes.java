package lustreguard.linux;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The pipes and FIFOs that a process has, by names that are the same at both ends.
 *
 * @param input its standard input, or "" if that is no pipe
 * @param others those among its next descriptors, which it mostly writes to
 */
public record Pipes(String input, Set<String> others) {
  public static final Pipes NONE = new Pipes("", Set.of());

  private static final int MOST_DESCRIPTORS = 64;

  public static Pipes of(int pid) throws IOException {
    List<String> descriptors = new ArrayList<>();
    try (Fd directory = Proc.ROOT.open(pid + "/fd")) {
      directory.anyNumber(fd -> descriptors.add(fd) && descriptors.size() == MOST_DESCRIPTORS);
      Set<String> others = new HashSet<>();
      descriptors.stream()
          .filter(fd -> !fd.equals("0"))
          .forEach(fd -> others.add(nameOf(directory, fd)));
      others.remove("");
      return new Pipes(nameOf(directory, "0"), others);
    }
  }

  private static String nameOf(Fd directory, String fd) {
    try {
      Fd.Stat file = directory.stat(fd);
      return file.isPipe() ? file.on() + " " + file.inode() : "";
    } catch (Errno closed) {
      return "";
    }
  }
}
