package lustreguard.linux;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Tells whose socket is at the other end of a connection over IPv4's loopback. */
public final class TcpPeers {
  private static final String ESTABLISHED = "01";

  private TcpPeers() {}

  /** Whether it is root's, or this process's user's. A socket that has been closed is nobody's. */
  public static boolean isRootOrSelf(InetSocketAddress client, InetSocketAddress server)
      throws IOException {
    Set<String> trusted = new HashSet<>(List.of("0", Integer.toUnsignedString(Libc.geteuid())));
    for (Path table : List.of(Path.of("/proc/self/net/tcp"), Path.of("/proc/self/net/tcp6"))) {
      for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
        // An IPv6 socket shows the address as ::ffff:a.b.c.d.
        String[] fields = line.replace(" 0000000000000000FFFF0000", " ").strip().split(" +", 11);
        if (fields[1].equals(listed(client)) && fields[2].equals(listed(server))) {
          return fields[3].equals(ESTABLISHED)
              && !fields[9].equals("0")
              && trusted.contains(fields[7]);
        }
      }
    }
    return false;
  }

  private static String listed(InetSocketAddress end) {
    int address =
        ByteBuffer.wrap(end.getAddress().getAddress()).order(ByteOrder.nativeOrder()).getInt();
    return "%08X:%04X".formatted(address, end.getPort());
  }
}
