package lustreguard.linux;

import java.io.IOException;
import java.util.Arrays;

/** The ids that this user namespace has for those that mountinfo shows, which are the host's. */
public record IdMap(String lines) {
  public static IdMap ofUsers() throws IOException {
    return new IdMap(Proc.ROOT.text("self/uid_map"));
  }

  public static IdMap ofGroups() throws IOException {
    return new IdMap(Proc.ROOT.text("self/gid_map"));
  }

  /** The id itself if it is not mapped. */
  public long inside(long outside) {
    for (String line : lines.strip().split("\n", -1)) {
      long[] range = Arrays.stream(line.strip().split(" +")).mapToLong(Long::parseLong).toArray();
      if (outside >= range[1] && outside < range[1] + range[2]) {
        return range[0] + outside - range[1];
      }
    }
    return outside;
  }
}
