package lustreguard.linux;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.temporal.ChronoUnit.MICROS;

import java.time.Duration;
import java.util.Map;
import lustreguard.journal.Log;
import lustreguard.journal.Outage;
import lustreguard.text.Text;
import lustreguard.time.Clock;
import lustreguard.time.Deadline;

/** Tells systemd that the service is ready and alive. Does nothing outside systemd. */
public final class Systemd {
  private static final short AF_UNIX = 1;
  private static final int SOCK_DGRAM = 2;
  // systemd asks for two. A sign may come a poll late, and the node may be overloaded.
  private static final int SIGNS_PER_TIMEOUT = 6;

  private final String socketPath;
  private final Duration betweenSigns;
  private final Clock clock;
  private final Outage outage;
  private Deadline nextSign;

  public Systemd(Map<String, String> environment, Clock clock, Log log) {
    this.clock = clock;
    socketPath = environment.getOrDefault("NOTIFY_SOCKET", "");
    String micros = environment.getOrDefault("WATCHDOG_USEC", "");
    betweenSigns =
        micros.matches("\\d{1,15}")
            ? Duration.of(Long.parseLong(micros), MICROS).dividedBy(SIGNS_PER_TIMEOUT)
            : Duration.ZERO;
    nextSign = clock.after(Duration.ZERO);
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

  /** May be called far more often than systemd needs to hear it. */
  public synchronized void alive() {
    if (nextSign.hasPassed()) {
      nextSign = clock.after(betweenSigns);
      send("WATCHDOG=1");
    }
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
