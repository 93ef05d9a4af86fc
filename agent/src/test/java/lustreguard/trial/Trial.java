package lustreguard.trial;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** {@code scripts/trial}: runs the chosen scenarios, and prints a row for each run. */
public final class Trial {
  private static final String ROW = "%-16s %-8s %-8s %9s  %-16s %7s %9s %8s %7s %7s  %s%n";
  private static final String HEADINGS =
      "Scenario Client Handler Unwritten Outcome After Stall Written Lost Exports Verdict";

  private final Options options;
  private final Path cache;
  private final Path logs;
  private final AtomicInteger runs = new AtomicInteger();
  private final AtomicInteger wrong = new AtomicInteger();

  private Trial(Options options) throws IOException {
    this.options = options;
    cache = Files.createDirectories(Host.PROJECT.resolve("build/trial"));
    logs = Files.createTempDirectory(cache, "run-");
  }

  public static void main(String[] arguments) throws InterruptedException {
    if (List.of(arguments).contains("--help")) {
      System.out.print(Options.USAGE);
      return;
    }
    try {
      Options options = Options.parse(List.of(arguments));
      prepare(options);
      Trial trial = new Trial(options);
      Runtime.getRuntime().addShutdownHook(new Thread(trial::cleanUp));
      System.exit(trial.runAll() ? 0 : 1);
    } catch (Failure | IOException e) {
      System.err.println("trial: " + e.getMessage());
      System.exit(2);
    } catch (ExecutionException e) {
      System.err.println("trial: " + e.getCause());
      System.exit(2);
    }
  }

  private static void prepare(Options options) throws IOException, InterruptedException {
    if (new UnixSystem().getUid() != 0) {
      throw new Failure("needs root, to make the guests' disks.");
    }
    if (options.handlers().contains(Handler.THIS) && !options.packaged()) {
      System.err.println("Packaging the agent...");
      Host.run(Host.PROJECT.resolve("scripts/package"));
    }
    options.handlers().forEach(Handler::requirePackaged);
  }

  /** Also after Ctrl-C. The logs stay. */
  private void cleanUp() {
    ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
    try {
      Host.remove(logs.resolve("saved"));
    } catch (IOException | InterruptedException e) {
      System.err.println("trial: cannot remove the guests' disks: " + e.getMessage());
    }
  }

  /** The client versions run side by side, since each keeps about one core busy. */
  private boolean runAll() throws InterruptedException, ExecutionException {
    long start = System.nanoTime();
    System.err.println("The guests' logs are in " + logs);
    System.out.printf(ROW, (Object[]) HEADINGS.split(" ", -1));
    List<Callable<Void>> clients = new ArrayList<>();
    for (String client : options.clients()) {
      clients.add(
          () -> {
            runClient(client);
            return null;
          });
    }
    int cores = Runtime.getRuntime().availableProcessors();
    for (Future<Void> client : Executors.newFixedThreadPool(cores).invokeAll(clients)) {
      client.get();
    }
    long minutes = Duration.ofNanos(System.nanoTime() - start).plusSeconds(30).toMinutes();
    System.out.printf("%s of %s runs went wrong, in %d min.%n", wrong, runs, minutes);
    return wrong.get() == 0;
  }

  private void runClient(String client) throws IOException, InterruptedException {
    Lab lab = new Lab(options, client, cache, options.saved().orElse(logs.resolve("saved")));
    for (Handler handler : options.handlers()) {
      for (Scenario scenario : options.scenarios()) {
        for (int run = 0; run < options.runs(); run++) {
          runOne(lab, scenario, client, handler);
        }
      }
    }
  }

  private void runOne(Lab lab, Scenario scenario, String client, Handler handler)
      throws IOException, InterruptedException {
    String log = runs.incrementAndGet() + "-" + scenario.name;
    try {
      Measurement run = lab.run(scenario, handler, logs.resolve(log));
      Aftermath after = run.aftermath();
      List<String> faults = scenario.faults(run);
      wrong.addAndGet(faults.isEmpty() ? 0 : 1);
      System.out.printf(
          ROW,
          scenario.name,
          client,
          handler.name(),
          run.unwritten(),
          run.outcome(),
          seconds(run.lived(), 1),
          after.cutShort() ? ">" + seconds(options.patience(), 0) : seconds(after.stall(), 2),
          after.written(),
          after.lost(),
          after.exports(),
          faults.isEmpty() ? "ok" : "WRONG: " + String.join(", ", faults) + " (" + log + ")");
    } catch (Failure e) {
      wrong.incrementAndGet();
      System.out.printf(
          "%-16s %-8s %-8s FAILED (%s)%n%s",
          scenario.name, client, handler.name(), log, e.getMessage().indent(4));
    }
  }

  private static String seconds(Duration time, int decimals) {
    return String.format(Locale.ROOT, "%." + decimals + "f s", time.toMillis() / 1000.0);
  }
}
