package lustreguard.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import lustreguard.demo.Demo;
import lustreguard.demo.Sandbox;
import lustreguard.demo.Timeline;
import lustreguard.linux.Host;
import lustreguard.time.Clock;
import lustreguard.work.ThreadPools;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description =
        "Watch a whole eviction, in private namespaces: real mount, real jobs, simulated Azure.")
final class DemoCommand implements Callable<Integer> {
  @Option(names = Sandbox.INSIDE, hidden = true)
  private boolean inside;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Clock clock = NodeCommand.CLOCK;
    if (!inside) {
      return Sandbox.runDemo(Wiring.launcher(), clock);
    }
    Timeline timeline =
        new Timeline(System.out, Host.isTerminal() && System.getenv("NO_COLOR") == null, clock);
    return new Demo(Wiring.launcher(), timeline, ThreadPools.start(clock)).run();
  }
}
