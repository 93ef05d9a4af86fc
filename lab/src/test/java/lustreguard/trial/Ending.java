package lustreguard.trial;

import java.io.IOException;
import java.time.Duration;

/** How a node's life ends. Its QEMU is killed as soon as this returns. */
interface Ending {
  Ending SHUTDOWN = Node::powerOff;
  Ending NO_NOTICE = node -> new Death(Death.Cause.NO_NOTICE, node.unwritten(), Duration.ZERO);

  Death befall(Node node) throws IOException, InterruptedException;

  static Ending preempt(int secondsOfNotice) {
    return node -> node.preempt(secondsOfNotice, secondsOfNotice);
  }

  /** Azure takes the VM well before its NotBefore. */
  static Ending earlyDeath(int secondsOfNotice, int secondsOfLife) {
    return node -> node.preempt(secondsOfNotice, secondsOfLife);
  }

  /** The command runs on the node as the notice is given. */
  default Ending atNotice(String command) {
    return node -> {
      node.run(
          "systemd-run --quiet sh -c 'until [ -e /run/not-before ]; do sleep 0.1; done; %s'"
              .formatted(command.strip()));
      return befall(node);
    };
  }

  /** The node lives on for these commands, which have to succeed. */
  default Ending thenCheck(String commands) {
    return node -> {
      Death death = befall(node);
      if (death.cause() != Death.Cause.DEADLINE) {
        node.run(commands);
      }
      return death;
    };
  }
}
