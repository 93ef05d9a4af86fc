package lustreguard.trial;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** {@code scripts/trial}: runs the chosen scenarios, and prints a row for each run. */
public final class Trial {
  private final Options options;
  private final Lab lab;
  private final Table table;
  private final ExecutorService workers;
  private final Path logs;

  private Trial(Options options) throws IOException {
    this.options = options;
    Path cache = Files.createDirectories(Host.PROJECT.resolve("build/trial"));
    logs = Files.createTempDirectory(cache, "run-");
    Path saved = options.saved().orElse(logs.resolve("saved"));
    lab = new Lab(options, new SavedGuests(options.lustre(), cache, saved));
    table = new Table(options, System.out);
    workers = Executors.newFixedThreadPool(options.parallel());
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
    // Whatever the handler, the node converges with this checkout.
    if (!options.packaged()) {
      System.err.println("Packaging the agent...");
      Host.run(Host.PROJECT.resolve("scripts/package"));
    }
    Handler.THIS.tarball();
    options.handlers().forEach(Handler::tarball);
  }

  /** Also after Ctrl-C. The logs stay. */
  private void cleanUp() {
    // First, or else each guest that is killed makes room for another run.
    workers.shutdownNow();
    table.printSummary();
    ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
    try {
      Host.remove(logs.resolve("saved"));
    } catch (IOException | InterruptedException e) {
      System.err.println("trial: cannot remove the guests' disks: " + e.getMessage());
    }
  }

  /** Every cell has its first run before any has a second. */
  private boolean runAll() throws InterruptedException, ExecutionException {
    long start = System.nanoTime();
    System.err.println("The guests' logs are in " + logs);
    table.printHeadings();
    List<Callable<Boolean>> runs = new ArrayList<>();
    for (int round = 0; round < options.runs(); round++) {
      for (Handler handler : options.handlers()) {
        for (Scenario scenario : options.scenarios()) {
          for (String client : options.clients()) {
            String log = (runs.size() + 1) + "-" + scenario.name;
            runs.add(() -> goesWell(new Run(scenario, handler, client), log));
          }
        }
      }
    }
    int wrong = 0;
    for (Future<Boolean> run : workers.invokeAll(runs)) {
      wrong += run.get() ? 0 : 1;
    }
    long minutes = Duration.ofNanos(System.nanoTime() - start).plusSeconds(30).toMinutes();
    System.out.printf("%s of %s runs went wrong, in %d min.%n", wrong, runs.size(), minutes);
    return wrong == 0;
  }

  private boolean goesWell(Run run, String log) throws IOException, InterruptedException {
    try {
      long start = System.nanoTime();
      Measurement found = lab.measure(run, logs.resolve(log));
      Duration took = Duration.ofNanos(System.nanoTime() - start);
      Host.write(logs.resolve(log).resolve("found.txt"), found.aftermath() + "\n");
      List<String> faults = run.scenario().faults(found);
      String verdict = faults.isEmpty() ? "ok" : "WRONG: " + String.join(", ", faults);
      table.add(run, found, took, verdict + " (" + log + ")");
      return faults.isEmpty();
    } catch (Failure e) {
      table.addFailure(run, log, e.getMessage());
      return false;
    }
  }
}
