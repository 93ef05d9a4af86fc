package lustreguard.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.net.BindException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import lustreguard.journal.Log;
import lustreguard.mockazure.EventType;
import lustreguard.mockazure.Notice;
import lustreguard.mockazure.RemoteControl;
import lustreguard.mockazure.Simulator;
import lustreguard.text.Failure;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    description =
        "Serve Scheduled Events on loopback, to rehearse on a real node. Only root, or whoever started it, can raise an event.")
final class SimulateCommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "0 for any that is free. Default: ${DEFAULT-VALUE}")
  private int port = 8169;

  @Option(
      names = "--vm-name",
      paramLabel = "NAME",
      description = "The simulated VM's name. Default: ${DEFAULT-VALUE}")
  private String vmName = "simulated_0";

  @Option(
      names = "--event",
      paramLabel = "TYPE",
      description =
          "Raise a Preempt, Terminate, Reboot, Redeploy, Freeze or SpotRebalanceRecommendation.")
  private @Nullable EventType event;

  @Option(
      names = "--after",
      paramLabel = "TIME",
      description = "The delay before --event. Default: 0s")
  private @Nullable Duration after;

  @Option(
      names = "--raise",
      paramLabel = "TYPE",
      description = "Raise an event on the simulator that is running, print its id, and exit.")
  private @Nullable EventType raise;

  @Option(
      names = "--cancel",
      paramLabel = "ID",
      description = "Cancel an event on the simulator that is running, and exit.")
  private @Nullable String cancel;

  @Option(
      names = "--notice",
      paramLabel = "TIME",
      description =
          "The event's notice; 0s for one that has started. Default: Azure's least for the type")
  private @Nullable Duration notice;

  @Option(
      names = "--resource",
      paramLabel = "NAME",
      description = "A VM that the event names. Repeatable. Default: the simulated VM")
  private List<String> resources = new ArrayList<>();

  @Option(
      names = "--started-for",
      paramLabel = "TIME",
      description = "How long a started event stays listed. Default: 1m")
  private Duration startedFor = Duration.ofMinutes(1);

  @Option(
      names = "--throttle",
      description = "Answer 429 above 5 requests a second, as Azure does.")
  private boolean throttle;

  @Override
  public Integer call() throws IOException, InterruptedException {
    validate();
    if (raise != null) {
      requireNonNull(spec)
          .commandLine()
          .getOut()
          .println(Text.escape(new RemoteControl(port).raise(noticeOf(raise))));
    } else if (cancel != null) {
      new RemoteControl(port).cancel(cancel);
    } else {
      serve(NodeCommand.openJournal());
    }
    return 0;
  }

  private void validate() {
    List<String> problems = new ArrayList<>();
    if (port < 0 || port > 65535) {
      problems.add("--port must be from 0 to 65535");
    }
    if (Stream.of(event != null, raise != null, cancel != null).filter(given -> given).count()
        > 1) {
      problems.add("give only one of --event, --raise and --cancel");
    }
    if (after != null && event == null) {
      problems.add("--after needs --event");
    }
    if ((notice != null || !resources.isEmpty()) && event == null && raise == null) {
      problems.add("--notice and --resource need --event or --raise");
    }
    if (!problems.isEmpty()) {
      throw Failure.usage(problems);
    }
  }

  private void serve(Log log) throws IOException, InterruptedException {
    try (Simulator simulator =
        new Simulator(
            new Simulator.Options(port, vmName, startedFor, throttle),
            id -> {},
            NodeCommand.CLOCK,
            log)) {
      log.info("simulating " + vmName + ": give the agent --endpoint " + simulator.endpoint());
      if (event != null) {
        Thread.sleep(requireNonNullElse(after, Duration.ZERO).toMillis());
        simulator.raise(noticeOf(event));
      }
      new CountDownLatch(1).await();
    } catch (BindException e) {
      throw Failure.of(
          "cannot listen on port " + port + ": " + Text.reason(e) + "; choose another with --port");
    }
  }

  private Notice noticeOf(EventType type) {
    return new Notice(type, resources, Optional.ofNullable(notice));
  }
}
