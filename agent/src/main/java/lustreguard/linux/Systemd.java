package lustreguard.linux;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import lustreguard.journal.Log;
import lustreguard.journal.Outage;
import lustreguard.text.Text;

/** Tells systemd that the service is ready and alive. Does nothing outside systemd. */
public final class Systemd {
  private static final short AF_UNIX = 1;
  private static final int SOCK_DGRAM = 2;

  private final String socketPath;
  private final Outage outage;

  public Systemd(Map<String, String> environment, Log log) {
    socketPath = environment.getOrDefault("NOTIFY_SOCKET", "");
    outage = new Outage(log, "cannot reach systemd", "systemd can be reached again");
  }

  /** The variable alone does not tell: a shell inherits it from the service that started it. */
  public static boolean isJournalOnStandardError(Map<String, String> environment) {
    try {
      String inode = environment.getOrDefault("JOURNAL_STREAM", "").replaceFirst(".*:", "");
      return Proc.ROOT.readlink("self/fd/2").equals("socket:[" + inode + "]");
    } catch (Errno e) {
      return false;
    }
  }

  public void ready() {
    send("READY=1");
  }

  public void alive() {
    send("WATCHDOG=1");
  }

  private void send(String message) {
    if (socketPath.isEmpty()) {
      return;
    }
    byte[] path = KernelText.encode(socketPath.replaceFirst("^@", "\0"));
    byte[] address = Libc.struct(new byte[2 + path.length]).putShort(AF_UNIX).put(path).array();
    byte[] data = message.getBytes(UTF_8);
    int type = SOCK_DGRAM | Libc.O_CLOEXEC | Libc.O_NONBLOCK;
    try (Fd socket = new Fd((int) Libc.check(Libc.socket(AF_UNIX, type, 0), "socket"))) {
      Libc.check(
          Libc.sendto(socket.number, data, data.length, 0, address, address.length), socketPath);
      outage.up();
    } catch (Errno e) {
      outage.down(Text.reason(e));
    }
  }
}
