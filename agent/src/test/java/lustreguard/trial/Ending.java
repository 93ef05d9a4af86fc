package lustreguard.trial;

import java.io.IOException;
import java.time.Duration;

/** How a node's life ends. Its QEMU is killed as soon as this returns. */
interface Ending {
  Ending SHUTDOWN = Node::powerOff;
  Ending NO_NOTICE = node -> new Death(Death.Cause.NO_NOTICE, node.unwritten(), Duration.ZERO);

  Death befall(Node node) throws IOException, InterruptedException;

  static Ending preempt(int secondsOfNotice) {
    return node -> node.preempt(secondsOfNotice);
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
