package lustreguard.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TimeZone;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import lustreguard.journal.Log;
import lustreguard.linux.Mount;
import lustreguard.linux.MountTable;
import lustreguard.linux.Superblocks;
import lustreguard.mockazure.EventType;
import lustreguard.mockazure.Notice;
import lustreguard.mockazure.Simulator;
import lustreguard.report.Question;
import lustreguard.report.Report;
import lustreguard.text.Failure;
import lustreguard.text.Text;
import lustreguard.time.Backoff;
import lustreguard.time.Clock;
import lustreguard.work.ThreadPools;
import lustreguard.work.Workers;

/** Stages one Preempt for the real agent, and checks the result by asking the kernel itself. */
public final class Demo {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  // The timeline has a clock and one event, so the journal's time and prefix are left out.
  private static final Pattern JOURNAL_PREFIX =
      Pattern.compile("^\\S+Z (?:warning: )?(?:Preempt \\S+ \\([^)]* left\\) )?");

  private final Path launcher;
  private final Timeline timeline;
  private final ThreadPools pools;
  private final Set<String> speakers = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean agentHasFinished = new AtomicBoolean();

  public Demo(Path launcher, Timeline timeline, ThreadPools pools) {
    this.pools = pools;
    this.launcher = launcher;
    this.timeline = timeline;
  }

  /** Returns 0 only if the release was proved, and acknowledged no sooner. */
  public int run() throws IOException {
    Path scratch = Sandbox.prepare(launcher, pools.clock());
    Path mountPoint = Files.createDirectory(scratch.resolve("lustre"));
    Sandbox.mountTmpfs("lustrefs", mountPoint, pools.clock());
    MountTable own = MountTable.own();
    Mount mount = own.at(mountPoint.toString()).orElseThrow();
    Superblocks kernel = new Superblocks(pools);
    int watch = kernel.watch(own.namespace(), mount);

    timeline.heading(
        "A Spot VM, in private namespaces. A tmpfs at " + mountPoint + " stands in for Lustre.");
    Map<Job, Process> jobs = new EnumMap<>(Job.class);
    for (Job job : Job.values()) {
      jobs.put(job, start(Text.label(job), job.install(scratch, mountPoint)));
    }
    CompletableFuture<Boolean> goneWhenApproved = new CompletableFuture<>();
    Simulator.Options options = new Simulator.Options(0, "hpc-demo_7", PATIENCE, false);
    try (Simulator azure =
        new Simulator(
            options,
            id -> goneWhenApproved.complete(kernel.hasEnded(watch, mount.device())),
            pools.clock(),
            Log.SILENT)) {
      Process agent = start("agent", agentCommand(azure, scratch, mountPoint));
      await("the agent did not poll", () -> azure.polls() > 1 || !agent.isAlive());

      timeline.heading("Azure wants the VM back.");
      timeline.startClock();
      timeline.add("Azure", "schedules a Preempt, 30 s from now");
      azure.raise(Notice.of(EventType.PREEMPT));
      await("the release was not proved", () -> agentHasFinished.get() || !agent.isAlive());
      // It would go on to complain that Azure has gone. Its output stays open for the reader.
      agent.toHandle().destroyForcibly();
    }
    conclude(goneWhenApproved.getNow(false), requireNonNull(jobs.get(Job.BYSTANDER)).isAlive());
    report(scratch.resolve("reports"));
    return 0;
  }

  /** Here the rehearsal is the whole story, so it is counted. */
  private void report(Path directory) {
    Clock clock = pools.clock();
    StringWriter text = new StringWriter();
    Report.read(
            new Question(
                directory,
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                true,
                clock.wallTime().atZone(TimeZone.getDefault().toZoneId())),
            clock)
        .printText(new PrintWriter(text));
    timeline.heading("The morning after: lustre-guard report --rehearsals " + directory);
    text.toString().lines().forEach(timeline::note);
  }

  private List<String> agentCommand(Simulator azure, Path scratch, Path mountPoint) {
    return List.of(
        launcher.toString(),
        "run",
        "--config=/dev/null",
        "--endpoint=" + azure.endpoint(),
        "--mount=" + mountPoint,
        "--scheduler=none",
        "--state-dir=" + scratch.resolve("state"),
        "--hooks-dir=" + scratch.resolve("hooks"),
        "--report-dir=" + scratch.resolve("reports"));
  }

  private void conclude(boolean goneWhenApproved, boolean bystanderLives) {
    if (!goneWhenApproved || !bystanderLives) {
      throw Failure.of(
          goneWhenApproved ? "the bystander was killed" : "the release was not proved");
    }
    timeline.heading("Outcome: released, then acknowledged.");
    timeline.note("The kernel had destroyed the file system before Azure got the acknowledgement.");
    timeline.note(
        "That is when a Lustre client disconnects, so nobody is left waiting for its locks.");
    timeline.note("The bystander is still running.");
  }

  /** Returns once the program has said something. */
  private Process start(String who, List<String> command) throws IOException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    Workers.spawn(
        "demo-output",
        () ->
            process
                .inputReader(UTF_8)
                .lines()
                .forEach(
                    line -> {
                      String words = JOURNAL_PREFIX.matcher(line).replaceFirst("");
                      timeline.add(who, words);
                      speakers.add(who);
                      agentHasFinished.compareAndSet(false, words.startsWith("acknowledged"));
                    }));
    await("the " + who + " did not start", () -> speakers.contains(who));
    return process;
  }

  private void await(String otherwise, BooleanSupplier condition) {
    if (!Backoff.until(condition, pools.clock().after(PATIENCE))) {
      throw Failure.of(otherwise + " within " + Text.duration(PATIENCE));
    }
  }
}
