package lustreguard.trial;

import java.io.IOException;
import java.time.Duration;

/** How a node's life ends. Its QEMU is killed as soon as this returns. */
interface Ending {
  String DEADLINE = "not acknowledged";

  Ending SHUTDOWN =
      node -> {
        node.powerOff();
        return "powered off";
      };

  /** Returns a word or two on how it went. */
  String befall(Node node) throws IOException, InterruptedException;

  static Ending preempt(Duration notice) {
    return node -> node.preempt(notice).orElse(DEADLINE);
  }

  /** The node lives on for these commands, which have to succeed. */
  default Ending thenCheck(String commands) {
    return node -> {
      String outcome = befall(node);
      if (!outcome.equals(DEADLINE)) {
        node.run(commands);
      }
      return outcome;
    };
  }
}
