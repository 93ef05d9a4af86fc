package lustreguard.testing;

import java.util.List;

/**
 * The socket on which systemd hears a service, one datagram for each message. From sd_notify(3) and
 * sd_watchdog_enabled(3).
 */
public record NotifySocket(Program listener) {
  public static NotifySocket on(Node node) {
    return new NotifySocket(
        node.job(
            """
            py 'notices = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
            notices.bind(M + "-notify"); print("ready", flush=True)
            while True: print(notices.recv(4096).decode(), flush=True)'
            """));
  }

  /** For {@link Node#startAgent(String)}. */
  public String environment(String watchdogMicros) {
    return "NOTIFY_SOCKET=$DIR/lustre-notify WATCHDOG_USEC=" + Sandbox.word(watchdogMicros);
  }

  public List<String> messages() {
    return listener.out().lines().skip(1).toList();
  }
}
