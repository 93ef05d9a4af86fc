package lustreguard.linux;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Finds the shared, writable mappings in /proc/PID/maps, which need no open descriptor. */
final class WritableMappings {
  // "7f3c2a000000-7f3c2a021000 rw-s 00000000 4f9:2c566 " and the rest, which is of no interest.
  private final byte[] head = new byte[96];
  private final Maps maps;
  private final List<Maps.Mapping> found = new ArrayList<>();
  private int length;
  private int rangeEnd;

  private WritableMappings(Set<Device> devices) {
    maps = new Maps(devices::contains);
  }

  /** Stops soon after that many. This can block: it takes the process's memory lock. */
  static List<Maps.Mapping> of(Fd process, Set<Device> devices, int most) throws IOException {
    WritableMappings search = new WritableMappings(devices);
    process.anyChunk("maps", (chunk, size) -> search.feed(chunk, size) > most);
    return search.found;
  }

  private int feed(byte[] chunk, int size) {
    for (int i = 0; i < size; i++) {
      if (chunk[i] == '\n') {
        if (rangeEnd > 0 && head[rangeEnd + 2] == 'w' && head[rangeEnd + 4] == 's') {
          head[length] = '\n';
          found.addAll(maps.feed(head, length + 1));
        }
        length = 0;
        rangeEnd = 0;
      } else if (length < head.length - 1) {
        rangeEnd = rangeEnd == 0 && chunk[i] == ' ' ? length : rangeEnd;
        head[length++] = chunk[i];
      }
    }
    return found.size();
  }
}
